import { stringifyError } from '@backstage/errors';
import { LRUCache } from 'lru-cache';

const LOG_INTERVAL_MS = 60_000;

/**
 * Keeps a provider's errors from reaching anything else.
 *
 * @public
 */
export class ProviderErrors {
  readonly #logged = new LRUCache({ max: 100, ttl: LOG_INTERVAL_MS });

  constructor(private readonly logError: (message: string) => void) {}

  /** Runs the provider's code. If that throws, it logs the error and gives nothing. */
  attempt<R>({ id }: { id: string }, work: () => R): R | undefined {
    try {
      return work();
    } catch (error) {
      // One bug can throw for every workload.
      if (!this.#logged.has(id)) {
        this.#logged.set(id, true);
        this.logError(`The provider ${id} failed: ${stringifyError(error)}`);
      }
      return undefined;
    }
  }
}
