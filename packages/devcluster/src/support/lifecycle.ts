import { messageOf } from './waitFor';

export interface Running {
  stop(): Promise<void>;
}

/** Starts background tasks. `stop` aborts their signal, and waits for them to end. */
export function inBackground(
  start: (signal: AbortSignal) => unknown[],
): Running {
  const stopping = new AbortController();
  const tasks = start(stopping.signal);
  return {
    async stop() {
      stopping.abort();
      await Promise.all(tasks);
    },
  };
}

/** A `catch` handler for a failed start: it stops what has started, and throws again. */
export const stopAndThrow = (stop: () => unknown) => async (error: unknown) => {
  await stop();
  throw error;
};

/** Runs and removes each clean-up, the last one first. A failure does not stop the others. */
export async function cleanUp(
  steps: (() => unknown)[],
  report: (message: string) => void,
) {
  for (let next = steps.pop(); next; next = steps.pop()) {
    try {
      await next();
    } catch (error) {
      report(messageOf(error));
    }
  }
}

/** Handles the signals that end a command, and ignores a closed output pipe, which would cut its clean-up short. */
export function onInterrupt(handler: () => unknown): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.on(signal, handler);
  for (const stream of [process.stdout, process.stderr])
    stream.on('error', () => {});
}
