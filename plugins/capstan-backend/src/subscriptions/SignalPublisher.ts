import type { LoggerService } from '@backstage/backend-plugin-api';
import { stringifyError } from '@backstage/errors';
import type { SignalsService } from '@backstage/plugin-signals-node';
import type { CapstanSignal } from '@capstan-gitops/backstage-plugin-capstan-common';
import { randomUUID } from 'node:crypto';

const QUIET_MS = 150;
const LONGEST_QUIET_MS = 1_200;

/**
 * Publishes the first signal of a burst at once and coalesces the rest. The
 * longer a burst lasts, the longer the pauses, since each signal costs a
 * request from every open page.
 */
export class SignalPublisher {
  readonly #bursts = new Map<
    string,
    { timer: NodeJS.Timeout; isPending: boolean }
  >();
  readonly #replica = randomUUID();
  #isFailing = false;
  #isStopped = false;

  constructor(
    private readonly signals: SignalsService,
    private readonly logger: LoggerService,
  ) {}

  publish(channel: string, type: CapstanSignal['type']): void {
    const burst = this.#bursts.get(`${type} ${channel}`);
    if (burst) burst.isPending = true;
    else if (!this.#isStopped) this.#send(channel, type, QUIET_MS);
  }

  stop(): void {
    this.#isStopped = true;
    for (const { timer } of this.#bursts.values()) clearTimeout(timer);
  }

  #send(channel: string, type: CapstanSignal['type'], quietMs: number): void {
    const key = `${type} ${channel}`;
    const burst = {
      isPending: false,
      timer: setTimeout(() => {
        if (burst.isPending)
          this.#send(channel, type, Math.min(quietMs * 2, LONGEST_QUIET_MS));
        else this.#bursts.delete(key);
      }, quietMs),
    };
    this.#bursts.set(key, burst);
    void this.#broadcast(
      channel,
      type === 'heartbeat' ? { type, replica: this.#replica } : { type },
    );
  }

  async #broadcast(channel: string, message: CapstanSignal): Promise<void> {
    try {
      await this.signals.publish({
        channel,
        message,
        recipients: { type: 'broadcast' },
      });
      this.#isFailing = false;
    } catch (error) {
      if (!this.#isFailing)
        this.logger.warn(
          `Signals cannot be sent, so pages will poll: ${stringifyError(error)}`,
        );
      this.#isFailing = true;
    }
  }
}
