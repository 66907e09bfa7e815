import { parseEntityRef } from '@backstage/catalog-model';
import { toError } from '@backstage/errors';
import type { NotificationSendOptions } from '@backstage/plugin-notifications-node';
import {
  isCurrent,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  WorkLoop,
  type RunningTask,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  alertOf,
  describeObject,
  headOf,
  objectKey,
  type Alert,
} from '@capstan-gitops/core';
import type { Row } from '../../../ownership/OwnershipIndex';
import type { SharedServices } from '../../../services/SharedServices';
import type { RolloutProviders } from '../status/RolloutProviders';
import type { SentNotifications } from './SentNotifications';

const FIRST_RETRY_MS = 1_000;
const LAST_RETRY_MS = 60_000;
const MISSING_PLUGIN_MS = 5 * 60_000;

const MAX_TITLE_LENGTH = 255;

/** Brackets would become markup in mail and chat, and PostgreSQL refuses NUL. */
const plain = (text: string) =>
  text.replace(/[<[]/g, '(').replace(/[>\]]/g, ')').replaceAll('\0', '');

/** Nothing while the workload has no entity to link to, or nobody to tell. */
function notificationOf(
  { object, environment, tenant, entities: [entity] }: Row,
  { type, reason }: Alert,
): NotificationSendOptions | undefined {
  // A workload must not be able to page another team by naming it as its owner.
  const recipient = entity?.guest ? tenant : entity?.responsibleTeam;
  if (!entity || !recipient) return undefined;
  const { kind, namespace, name } = parseEntityRef(entity.ref);
  const state = type === 'degraded' ? 'is degraded' : 'is waiting for you';
  const title = `${name} ${state} in ${environment ?? object.cluster}`;
  return {
    recipients: { type: 'entity', entityRef: recipient },
    payload: {
      title: headOf(title, MAX_TITLE_LENGTH),
      description: plain(`${describeObject(object)}: ${reason ?? type}`),
      link: `/catalog/${namespace}/${kind}/${name}/deployments`,
      severity: type === 'degraded' ? 'high' : 'normal',
      topic: 'rollouts',
    },
  };
}

/** Notifies owners once of each alert, for as long as this replica is the leader. */
export class Notifier implements RunningTask {
  /** Workloads to check. Each stays until its cluster is read and its owner is notified. */
  readonly #open = new Map<string, ObjectRef>();
  readonly #loop: WorkLoop;
  readonly #unsubscribes: (() => void)[];
  #lastOpenedAt = 0;
  #silentUntil = 0;
  #lastFailure?: string;
  #isStopped = false;

  constructor(
    private readonly services: SharedServices & { rollouts: RolloutProviders },
    private readonly sent: SentNotifications,
  ) {
    const { workloads, logger, mirror, rollouts } = services;
    this.#loop = new WorkLoop('Notifying owners', () => this.#work(), logger);
    this.#unsubscribes = [
      workloads.graph.onChange(({ objects }) => this.#note(objects)),
      rollouts.onChange(change => this.#note(change.workloads)),
      mirror.onSourcesChange(() => this.#loop.request()),
    ];
    this.#note(sent.objects());
    this.#note(Array.from(workloads.graph.workloads(), ({ object }) => object));
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    for (const unsubscribe of this.#unsubscribes) unsubscribe();
    await this.#loop.stop();
  }

  #alertOf(object: ObjectRef): ReturnType<typeof alertOf> {
    const workload = this.services.workloads.graph.workload(object);
    if (!workload) return 'none';
    const rollout = this.services.rollouts.statusOf(object, workload);
    return rollout === 'failed' ? 'unclear' : alertOf(workload, rollout);
  }

  #isSettled(object: ObjectRef): boolean {
    const alert = this.#alertOf(object);
    if (alert === 'unclear') return true;
    return alert === 'none'
      ? !this.sent.has(object)
      : this.sent.has(object, alert.id);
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
      const source = this.services.workloads.graph.sourceOf(object);
      // Old data from a cluster that cannot be read neither begins nor ends an alert.
      if (!source || !isCurrent(source)) continue;
      if (!this.services.rollouts.isKnown(object)) continue;
      const alert = this.#alertOf(object);
      if (alert === 'none') await this.sent.forget(object);
      else if (alert !== 'unclear' && !this.#isSettled(object))
        await this.#notify(object, alert);
      if (this.#isSettled(object)) this.#open.delete(key);
    }
    if (this.#open.size > 0) {
      // A new workload usually gets its entity within moments, so retries slow down.
      const waitedMs = performance.now() - this.#lastOpenedAt;
      const retryMs = Math.min(FIRST_RETRY_MS + waitedMs / 4, LAST_RETRY_MS);
      this.#loop.request(retryMs);
    }
  }

  async #notify(object: ObjectRef, alert: Alert): Promise<void> {
    const { workloads, ownership } = this.services;
    if (performance.now() < this.#silentUntil) return;
    // The owner may be named by a Namespace that has not been listed yet.
    if (workloads.namespaceSourceOf(object)?.connecting) return;
    const row = (await ownership.read()).rows.get(objectKey(object));
    const notification = row && notificationOf(row, alert);
    if (!notification) return;

    const { payload } = notification;
    await this.sent.send(object, alert.id, scope =>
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
