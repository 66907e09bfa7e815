import { setTimeout as sleep } from 'node:timers/promises';

interface WaitOptions {
  /** Default: 30 seconds. */
  timeoutMs?: number;
  /** The pause between tries. Default: 100 ms, which in a test grows to 500 ms as the wait goes on. */
  intervalMs?: number;
  /** Completes the sentence "Timed out waiting for …". */
  description?: string;
  /** Ends the wait at once, with the signal's reason as the error. */
  signal?: AbortSignal;
}

/** Tries take processor time from the work that a test waits for. A measurement needs their steady pace. */
function defaultIntervalMs(waitedMs: number): number {
  if (!process.env.JEST_WORKER_ID) return 100;
  return Math.min(Math.max(100, waitedMs / 8), 500);
}

export function messageOf(error: unknown): string {
  // Under Jest, Node's own errors are not instances of the sandbox's Error.
  return typeof error === 'object' && error !== null && 'message' in error
    ? String(error.message)
    : String(error);
}

/**
 * Retries until `check` stops throwing and returns something truthy or nothing at all.
 * Beware that `undefined` passes: write `expect(…)` or `Boolean(…)` around a `find`.
 */
export async function waitFor<T>(
  check: () => T | Promise<T>,
  options: WaitOptions = {},
): Promise<Exclude<T, false | null>> {
  const { timeoutMs = 30_000, intervalMs, signal } = options;
  const started = Date.now();
  for (;;) {
    signal?.throwIfAborted();
    let last: string;
    try {
      const result = await check();
      if (result || result === undefined) {
        return result as Exclude<T, false | null>;
      }
      last = `the check returned ${JSON.stringify(result)}`;
    } catch (error) {
      last = messageOf(error);
    }
    signal?.throwIfAborted();
    if (Date.now() - started >= timeoutMs) {
      const what = options.description ?? 'a condition';
      throw new Error(
        `Timed out after ${timeoutMs} ms waiting for ${what}: ${last}`,
      );
    }
    await sleep(intervalMs ?? defaultIntervalMs(Date.now() - started));
  }
}
