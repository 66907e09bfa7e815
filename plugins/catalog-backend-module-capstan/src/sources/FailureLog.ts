import type { LoggerService } from '@backstage/backend-plugin-api';
import { stringifyError } from '@backstage/errors';

/** Logs a source's errors, but not the same one twice in a row. */
export class FailureLog {
  #last?: string;

  constructor(
    private readonly id: string,
    private readonly logger: LoggerService,
  ) {}

  report(action: string, error: unknown): void {
    const message = stringifyError(error).slice(0, 1000);
    if (message !== this.#last)
      this.logger.warn(
        `The entity source ${this.id} failed to ${action}: ${message}`,
      );
    this.#last = message;
  }

  recovered(): void {
    this.#last = undefined;
    this.logger.info(`The entity source ${this.id} works again`);
  }

  /** For a callback that runs in a timer or in another source's work, where it must not throw. */
  guard<A extends unknown[], R>(
    action: string,
    callback: (...args: A) => R,
    fallback: R,
  ): (...args: A) => R {
    return (...args) => {
      try {
        return callback(...args);
      } catch (error) {
        this.report(action, error);
        return fallback;
      }
    };
  }
}
