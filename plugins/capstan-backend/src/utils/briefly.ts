/**
 * Waits while reads are pending, but not for long: the page is told when they end.
 *
 * @param onChange - Subscribes to whatever may end them.
 */
export async function briefly(
  onChange: (listener: () => void) => () => void,
  limitMs: number,
  isPending: () => boolean,
): Promise<void> {
  if (!isPending()) return;
  const { promise, resolve } = Promise.withResolvers<void>();
  const timer = setTimeout(resolve, limitMs);
  const unsubscribe = onChange(() => {
    if (!isPending()) resolve();
  });
  await promise;
  clearTimeout(timer);
  unsubscribe();
}
