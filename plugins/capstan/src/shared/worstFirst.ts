/** Moves faulty items to the front, so that none is among those that are folded away. */
export function worstFirst<T>(items: T[], isFaulty: (item: T) => unknown) {
  return [...items.filter(isFaulty), ...items.filter(it => !isFaulty(it))];
}
