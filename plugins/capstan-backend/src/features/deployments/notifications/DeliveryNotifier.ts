import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  WorkLoop,
  type RunningTask,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { getOrCreate, objectKey, type Stoppage } from '@capstan-gitops/core';
import type { SharedServices } from '../../../services/SharedServices';
import type { Failures } from '../../../workloads/Failures';
import type { DeliveryTroubles } from '../status/Details';
import {
  addressOf,
  resumptionMessage,
  stoppageMessage,
  type Address,
} from './messages';
import type { Sender } from './Sender';
import {
  subjectKey,
  type SentNotifications,
  type Subject,
} from './SentNotifications';
import { Stoppages } from './Stoppages';

/** In units of `delaySeconds`. A host that is down for a minute is nobody's news. */
const PATIENCE = { batch: 0.1, failure: 1, recovery: 2, source: 4 };
const FIRST_RETRY_MS = 1_000;
const LAST_RETRY_MS = 60_000;

const ALERT = {
  type: 'undelivered',
  id: 'undelivered',
  plainId: 'undelivered',
  covers: [],
} as const;

/** One failing object, as it concerns one team in one environment. */
interface Episode {
  subject: Subject;
  isSource?: boolean;
  members: { object: ObjectRef; address: Address }[];
}

type Services = SharedServices & {
  troubles: DeliveryTroubles;
  failures: Failures;
};

/**
 * Tells owners that their changes are not being delivered. One object can stop hundreds
 * of workloads, so a team hears of the object, once, and not of each workload.
 */
export class DeliveryNotifier implements RunningTask {
  readonly #stoppages: Stoppages;
  readonly #loop: WorkLoop;
  readonly #delayMs: number;
  /** When each step that has yet to be taken was first called for. */
  #since = new Map<string, number>();
  #isStopped = false;

  constructor(
    private readonly services: Services,
    private readonly sent: SentNotifications,
    private readonly sender: Sender,
  ) {
    const { config, logger, troubles, workloads } = services;
    this.#delayMs = config.rollouts.notifications.delaySeconds * 1000;
    const description = 'Notifying owners of deliveries';
    this.#loop = new WorkLoop(description, () => this.#work(), logger);
    const request = () => this.#loop.request(PATIENCE.batch * this.#delayMs);
    this.#stoppages = new Stoppages(workloads.graph, troubles, request);
    request();
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    this.#stoppages.stop();
    await this.#loop.stop();
  }

  async #work(): Promise<void> {
    await this.#stoppages.update();
    const episodes = await this.#episodes();
    const since = new Map<string, number>();
    const after = async (
      step: string,
      patience: number,
      carryOut: () => Promise<void>,
    ) => {
      const now = performance.now();
      since.set(step, this.#since.get(step) ?? now);
      const lateMs = now - since.get(step)! - patience * this.#delayMs;
      const retryMs = Math.min(FIRST_RETRY_MS + lateMs / 4, LAST_RETRY_MS);
      this.#loop.request(lateMs < 0 ? -lateMs : retryMs);
      if (lateMs < 0 || this.#isStopped || this.sender.isSilent) return;
      await carryOut();
    };
    for (const [key, episode] of episodes) {
      if (this.sent.hasTold(episode.subject, ALERT)) continue;
      const patience = episode.isSource ? PATIENCE.source : PATIENCE.failure;
      await after(`tell ${key}`, patience, () => this.#tell(episode));
    }
    for (const subject of this.sent.causes()) {
      const key = subjectKey(subject);
      if (episodes.has(key)) continue;
      await after(`end ${key}`, PATIENCE.recovery, () => this.#end(subject));
    }
    this.#since = since;
  }

  async #episodes(): Promise<Map<string, Episode>> {
    const episodes = new Map<string, Episode>();
    const stopped = this.#stoppages.all();
    if (stopped.length === 0) return episodes;
    const { rows } = await this.services.ownership.read();
    for (const { object, stoppages } of stopped) {
      const row = rows.get(objectKey(object));
      const address = row && addressOf(row);
      // A workload may get its entity, or another owner, at any time.
      const isNew =
        !address && this.services.workloads.components.claimBy(object);
      this.#loop.request(
        isNew ? this.#delayMs + FIRST_RETRY_MS : LAST_RETRY_MS,
      );
      if (!address) continue;
      const audience = `${address.recipient} ${address.environment}`;
      for (const { cause, isSource } of stoppages) {
        const subject = { ...cause, audience };
        const empty = (): Episode => ({ subject, isSource, members: [] });
        const { members } = getOrCreate(episodes, subjectKey(subject), empty);
        members.push({ object, address });
      }
    }
    return episodes;
  }

  #stoppageOf(object: ObjectRef, cause: ObjectRef): Stoppage | undefined {
    const now = this.#stoppages.now(object);
    return now?.find(it => objectKey(it.cause) === objectKey(cause));
  }

  async #tell({ subject, members }: Episode): Promise<void> {
    const { failures, workloads } = this.services;
    for (const { object, address } of members) {
      const stoppage = this.#stoppageOf(object, subject);
      // The owner may be named by a Namespace that has not been listed yet.
      if (!stoppage || workloads.namespaceSourceOf(object)?.connecting)
        continue;
      // Failing pods have a notification of their own, and are often why the delivery fails.
      const { diagnoses, isPending } = failures.of(object);
      if (!stoppage.isSource && (diagnoses.length > 0 || isPending)) continue;
      const others = members.length - 1;
      const message = stoppageMessage(address, object, stoppage, others);
      const told = { ...address, workload: object };
      await this.sent.send(subject, ALERT, told, scope =>
        this.sender.send(message, scope),
      );
      return;
    }
  }

  async #end(subject: Subject): Promise<void> {
    const workload = this.sent.noticeOf(subject)?.workload;
    // What is tried again, or cannot be read, has not recovered.
    const isUnclear = workload && !this.#stoppages.now(workload);
    if (isUnclear) return;
    await this.sent.resolve(subject, notice =>
      this.sender.send(resumptionMessage(notice, subject), notice.scope),
    );
  }
}
