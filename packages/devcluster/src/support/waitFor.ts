import { setTimeout as sleep } from 'node:timers/promises';

interface WaitOptions {
  /** Default: 30 seconds. */
  timeoutMs?: number;
  /** The pause between tries. Default: 100 ms. */
  intervalMs?: number;
  /** Completes the sentence "Timed out waiting for …". */
  description?: string;
  /** Ends the wait at once, with the signal's reason as the error. */
  signal?: AbortSignal;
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
  const { timeoutMs = 30_000, intervalMs = 100, signal } = options;
  const deadline = Date.now() + timeoutMs;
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
    if (Date.now() >= deadline) {
      const what = options.description ?? 'a condition';
      throw new Error(
        `Timed out after ${timeoutMs} ms waiting for ${what}: ${last}`,
      );
    }
    await sleep(intervalMs);
  }
}
