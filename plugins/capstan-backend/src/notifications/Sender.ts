import type { LoggerService } from '@backstage/backend-plugin-api';
import { toError } from '@backstage/errors';
import type {
  NotificationSendOptions,
  NotificationService,
} from '@backstage/plugin-notifications-node';

const MISSING_PLUGIN_MS = 5 * 60_000;

export interface SenderServices {
  logger: LoggerService;
  notifications: NotificationService;
}

/** Hands notifications to Backstage, and logs each kind of failure once. */
export class Sender {
  #silentUntil = 0;
  #lastFailure?: string;

  constructor(private readonly services: SenderServices) {}

  /** Whether the notifications plugin was lately found to be missing. */
  get isSilent(): boolean {
    return performance.now() < this.#silentUntil;
  }

  /** Returns whether it is known to be delivered. */
  async send(
    { recipients, payload }: NotificationSendOptions,
    scope: string,
  ): Promise<boolean> {
    const { logger, notifications } = this.services;
    try {
      await notifications.send({ recipients, payload: { ...payload, scope } });
      this.#lastFailure = undefined;
      return true;
    } catch (error) {
      const { message } = toError(error);
      const isMissing = message.endsWith('status 404');
      if (isMissing) this.#silentUntil = performance.now() + MISSING_PLUGIN_MS;
      if (message === this.#lastFailure) return false;
      this.#lastFailure = message;
      logger.warn(
        isMissing
          ? 'Owners are not notified, as the notifications plugin is not installed. Install it, or set capstan.rollouts.notifications.enabled to false.'
          : `An owner could not be notified, which will be retried: ${message}`,
      );
      return false;
    }
  }
}
