import { setTimeout as sleep } from 'node:timers/promises';

/** Interpolates between the two nearest values. */
export function percentile(values: number[], percent: number): number {
  if (values.length === 0) throw new Error('There are no samples');
  const sorted = [...values].sort((a, b) => a - b);
  const rank = ((sorted.length - 1) * percent) / 100;
  const below = sorted[Math.floor(rank)];
  return below + (sorted[Math.ceil(rank)] - below) * (rank % 1);
}

export const median = (values: number[]) => percentile(values, 50);

/** Lehmer's generator: the same numbers in [0, 1) for the same seed. */
export function seededRandom(seed: number): () => number {
  const modulus = 2 ** 31 - 1;
  let state = (seed * 1_000_003) % modulus;
  return () => {
    state = (state * 48_271) % modulus;
    return state / modulus;
  };
}

/** One random point in each of `count` equal parts of [0, 1), in random order. */
export function evenlyRandom(count: number, random: () => number): number[] {
  return Array.from({ length: count }, (_, part) => ({
    point: (part + random()) / count,
    order: random(),
  }))
    .sort((a, b) => a.order - b.order)
    .map(({ point }) => point);
}

/** Sleeps until a time of `performance.now()`. */
export function sleepUntil(time: number): Promise<void> {
  return sleep(Math.max(0, time - performance.now()));
}

/** Works through the items, eight at a time. */
export async function inParallel<T>(
  items: T[],
  work: (item: T) => Promise<unknown>,
): Promise<void> {
  const queue = items.values();
  const worker = async () => {
    for (const item of queue) await work(item);
  };
  await Promise.all(Array.from({ length: 8 }, worker));
}

export const inMebibytes = (bytes: number) =>
  `${Math.round(bytes / 2 ** 20)} MiB`;
export const inMs = (ms: number) => `${Math.round(ms)} ms`;
export const inSeconds = (ms: number) => `${(ms / 1000).toFixed(1)} s`;
