import type { LoggerService } from '@backstage/backend-plugin-api';
import { toError } from '@backstage/errors';
import type {
  NotificationSendOptions,
  NotificationService,
} from '@backstage/plugin-notifications-node';
import {
  isCurrent,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  WorkLoop,
  type MirrorService,
  type RunningTask,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { episodeOf, objectKey, type Episode } from '@capstan-gitops/core';
import type { OwnershipIndex } from '../../../ownership/OwnershipIndex';
import type { WorkloadIndex } from '../../../workloads/WorkloadIndex';
import type { SentNotifications } from './SentNotifications';
import { notificationOf } from './notificationOf';

const FIRST_RETRY_MS = 1_000;
const LAST_RETRY_MS = 60_000;
const MISSING_PLUGIN_MS = 5 * 60_000;

interface NotifierServices {
  workloads: WorkloadIndex;
  logger: LoggerService;
  mirror: MirrorService;
  notifications: NotificationService;
  ownership: OwnershipIndex;
}

/** Tells owners of each episode once, for as long as this replica is the writer. */
export class Notifier implements RunningTask {
  /** Workloads to look at. One stays until its cluster is read and its owner is told. */
  readonly #open = new Map<string, ObjectRef>();
  readonly #loop: WorkLoop;
  readonly #unsubscribes: (() => void)[];
  #lastOpenedAt = 0;
  #silentUntil = 0;
  #lastFailure?: string;
  #isStopped = false;

  constructor(
    private readonly services: NotifierServices,
    private readonly episodes: SentNotifications,
  ) {
    const { workloads, logger, mirror } = services;
    this.#loop = new WorkLoop('Notifying owners', () => this.#work(), logger);
    this.#unsubscribes = [
      workloads.onChange(({ objects }) => this.#note(objects)),
      mirror.onSourcesChange(() => this.#loop.request()),
    ];
    this.#note(episodes.objects());
    this.#note(Array.from(workloads.all(), ({ object }) => object));
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    for (const unsubscribe of this.#unsubscribes) unsubscribe();
    await this.#loop.stop();
  }

  #episodeOf(object: ObjectRef): ReturnType<typeof episodeOf> {
    const workload = this.services.workloads.workload(object);
    return workload ? episodeOf(workload) : 'over';
  }

  #isSettled(object: ObjectRef): boolean {
    const episode = this.#episodeOf(object);
    if (episode === 'unclear') return true;
    return episode === 'over'
      ? !this.episodes.has(object)
      : this.episodes.has(object, episode.id);
  }

  #note(objects: ObjectRef[]): void {
    for (const object of objects) {
      const key = objectKey(object);
      if (this.#isSettled(object)) continue;
      if (!this.#open.has(key)) this.#lastOpenedAt = performance.now();
      this.#open.set(key, object);
      this.#loop.request();
    }
  }

  async #work(): Promise<void> {
    for (const [key, object] of [...this.#open]) {
      if (this.#isStopped) return;
      const source = this.services.workloads.sourceOf(object);
      // What is held of an unread cluster neither begins nor ends an episode.
      if (!source || !isCurrent(source)) continue;
      const episode = this.#episodeOf(object);
      if (episode === 'over') await this.episodes.forget(object);
      else if (episode !== 'unclear' && !this.#isSettled(object))
        await this.#tell(object, episode);
      if (this.#isSettled(object)) this.#open.delete(key);
    }
    if (this.#open.size > 0) {
      // A new workload's entity comes within moments, or probably never.
      const waitedMs = performance.now() - this.#lastOpenedAt;
      this.#loop.request(
        Math.min(FIRST_RETRY_MS + waitedMs / 4, LAST_RETRY_MS),
      );
    }
  }

  async #tell(object: ObjectRef, episode: Episode): Promise<void> {
    const { workloads, ownership } = this.services;
    if (performance.now() < this.#silentUntil) return;
    // Its owner may be in a Namespace that is about to arrive.
    if (workloads.namespaceSourceOf(object)?.connecting) return;
    const row = (await ownership.read()).rows.get(objectKey(object));
    const notification = row && notificationOf(row, episode);
    if (!notification) return;

    const { payload } = notification;
    await this.episodes.tell(object, episode.id, scope =>
      this.#send({ ...notification, payload: { ...payload, scope } }),
    );
  }

  /** Returns whether it is known to be delivered. */
  async #send(notification: NotificationSendOptions): Promise<boolean> {
    const { logger, notifications } = this.services;
    try {
      await notifications.send(notification);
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
