import { setImmediate as nextTurn } from 'node:timers/promises';

const SLICE_MS = { least: 10, most: 30 };

/** Doubles with each failure up to `lastMs`, and is jittered down by up to half. */
export function backoffMs(
  failures: number,
  firstMs: number,
  lastMs: number,
): number {
  const ceiling = Math.min(lastMs, firstMs * 2 ** (failures - 1));
  return ceiling * (0.5 + Math.random() / 2);
}

/**
 * Stops waiting for work that cannot itself be cancelled: when the signal
 * aborts, or with the error from `late` after `timeoutMs`.
 *
 * @public
 */
export function within<T>(
  work: Promise<T>,
  limits: { signal?: AbortSignal; timeoutMs?: number; late?: () => Error },
): Promise<T> {
  const { signal, timeoutMs, late } = limits;
  let timer: NodeJS.Timeout | undefined;
  let onAbort = () => {};
  return new Promise<T>((resolve, reject) => {
    Promise.resolve(work).then(resolve, reject);
    onAbort = () => reject(signal?.reason);
    if (signal?.aborted) onAbort();
    signal?.addEventListener('abort', onAbort);
    if (late) timer = setTimeout(() => reject(late()), timeoutMs);
  }).finally(() => {
    clearTimeout(timer);
    signal?.removeEventListener('abort', onAbort);
  });
}

// All lists share one slice. With one each, their stalls would add up.
let spentMs = 0;
let sliceMs = SLICE_MS.least;
let nextSlice: Promise<void> | undefined;

/** The slice is as long as the other work took, or a busy catalog would starve the lists. */
async function awaitNextSlice(): Promise<void> {
  const since = performance.now();
  await nextTurn();
  const { least, most } = SLICE_MS;
  sliceMs = Math.min(Math.max(performance.now() - since, least), most);
  spentMs = 0;
  nextSlice = undefined;
}

/** Visits each item, and lets other work run every few milliseconds. */
export async function inSlices<T>(
  items: Iterable<T>,
  signal: AbortSignal,
  visit: (item: T) => void,
): Promise<void> {
  let since = performance.now();
  for (const item of items) {
    signal.throwIfAborted();
    visit(item);
    spentMs += performance.now() - since;
    if (spentMs > sliceMs) await (nextSlice ??= awaitNextSlice());
    since = performance.now();
  }
}
