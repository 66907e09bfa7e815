import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  WorkLoop,
  type RunningTask,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  getOrCreate,
  objectKey,
  type JudgedStoppage,
} from '@capstan-gitops/core';
import { Bursts } from '../../../notifications/Bursts';
import type { Sender } from '../../../notifications/Sender';
import {
  subjectKey,
  type SentNotifications,
  type Subject,
} from '../../../notifications/SentNotifications';
import type { SharedServices } from '../../../services/SharedServices';
import type { Failures } from '../../../workloads/Failures';
import type { DeliveryTroubles } from '../status/Details';
import { Addresses } from './Addresses';
import {
  resumptionMessage,
  stoppageMessage,
  type StoppageReport,
} from './messages';
import { Stoppages } from './Stoppages';

/** In units of `delaySeconds`. A host that is down for a minute is nobody's news. */
const PATIENCE = { batch: 0.1, failure: 1, recovery: 2, source: 4 };
/** One commit can concern every workload, so reading them is followed by a rest this many times as long. */
const REST = 20;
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
  subject: Required<Pick<Subject, 'audience'>> & Subject;
  isSource?: boolean;
  workloads: ObjectRef[];
}

type News = StoppageReport & Pick<Episode, 'subject'>;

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
  readonly #addresses: Addresses;
  readonly #bursts: Bursts;
  readonly #loop: WorkLoop;
  readonly #delayMs: number;
  /** When each step that has yet to be taken was first called for. */
  #since = new Map<string, number>();
  #restMs = 0;
  #isStopped = false;

  constructor(
    private readonly services: Services,
    private readonly sent: SentNotifications,
    private readonly sender: Sender,
  ) {
    const { config, logger, ownership, troubles, workloads } = services;
    this.#delayMs = config.rollouts.notifications.delaySeconds * 1000;
    this.#bursts = new Bursts(this.#delayMs);
    const description = 'Notifying owners of deliveries';
    this.#loop = new WorkLoop(description, () => this.#work(), logger);
    const request = () =>
      this.#loop.request(PATIENCE.batch * this.#delayMs + this.#restMs);
    this.#addresses = new Addresses(ownership, this.#delayMs + FIRST_RETRY_MS);
    this.#stoppages = new Stoppages(workloads.graph, troubles, request);
    request();
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    this.#stoppages.stop();
    await this.#loop.stop();
  }

  async #work(): Promise<void> {
    const startedAt = performance.now();
    await this.#stoppages.update();
    const tookMs = performance.now() - startedAt;
    this.#restMs = Math.min(REST * tookMs, PATIENCE.recovery * this.#delayMs);

    const episodes = await this.#episodes();
    const since = new Map<string, number>();
    const now = performance.now();
    const isDue = (step: string, patience: number) => {
      since.set(step, this.#since.get(step) ?? now);
      const lateMs = now - since.get(step)! - patience * this.#delayMs;
      const retryMs = Math.min(FIRST_RETRY_MS + lateMs / 4, LAST_RETRY_MS);
      this.#loop.request(lateMs < 0 ? -lateMs : retryMs);
      return lateMs >= 0;
    };
    const news = [...episodes]
      .filter(([, it]) => !this.sent.hasTold(it.subject, ALERT))
      .filter(([key, { isSource }]) =>
        isDue(`tell ${key}`, isSource ? PATIENCE.source : PATIENCE.failure),
      )
      .flatMap(([, episode]) => this.#newsOf(episode) ?? []);
    const ended = this.sent.causes().filter(subject => {
      const key = subjectKey(subject);
      return !episodes.has(key) && isDue(`end ${key}`, PATIENCE.recovery);
    });
    this.#since = since;
    for (const [audience, own] of Map.groupBy(news, it => it.subject.audience))
      for (const together of this.#bursts.pace(audience, own))
        await this.#tell(together);
    for (const subject of ended) await this.#end(subject);
  }

  async #episodes(): Promise<Map<string, Episode>> {
    const stopped = this.#stoppages.all();
    const nextMs = await this.#addresses.update(stopped.map(it => it.object));
    if (nextMs < Infinity) this.#loop.request(nextMs);
    const episodes = new Map<string, Episode>();
    for (const { object, stoppages } of stopped) {
      const address = this.#addresses.of(object);
      if (!address) continue;
      const audience = `${address.recipient} ${address.environment}`;
      for (const { cause, isSource } of stoppages) {
        const subject = { ...cause, audience };
        const empty = (): Episode => ({ subject, isSource, workloads: [] });
        const episode = getOrCreate(episodes, subjectKey(subject), empty);
        episode.workloads.push(object);
      }
    }
    return episodes;
  }

  /** Nothing while it cannot be confirmed, or would only repeat a workload's own notification. */
  #newsOf({ subject, workloads }: Episode): News | undefined {
    for (const object of workloads) {
      const stoppage = this.#stoppages.now(object)?.find(causedBy(subject));
      // The owner may be named by a Namespace that has not been listed yet.
      const source = this.services.workloads.namespaceSourceOf(object);
      if (!stoppage || source?.connecting) continue;
      if (stoppage.isOfHealth && workloads.some(it => this.#failsItself(it)))
        return undefined;
      const address = { ...this.#addresses.of(object)!, workload: object };
      return { subject, address, stoppage, others: workloads.length - 1 };
    }
    return undefined;
  }

  #failsItself(object: ObjectRef): boolean {
    const { diagnoses, isPending } = this.services.failures.of(object);
    const { type = 'waiting' } = this.sent.noticeOf(object) ?? {};
    return diagnoses.length > 0 || isPending || type !== 'waiting';
  }

  #maySend(): boolean {
    return !this.#isStopped && !this.sender.isSilent;
  }

  async #tell(all: News[]): Promise<void> {
    const isCurrent = (it: News) =>
      this.#addresses.isCurrent(it.address.workload);
    for (const it of all)
      if (!this.#maySend() || !(await isCurrent(it))) return;
    const [first, ...rest] = all;
    const { subject, address } = first;
    await this.sent.send(subject, ALERT, address, scope =>
      this.sender.send(stoppageMessage(first, rest), scope),
    );
    if (!this.sent.hasTold(subject, ALERT)) return;
    this.#bursts.count(subject.audience);
    for (const it of rest)
      await this.sent.join(it.subject, it.address, subject);
  }

  async #end(subject: Subject): Promise<void> {
    if (!this.#maySend()) return;
    const workload = this.sent.noticeOf(subject)?.workload;
    const stoppages = workload ? this.#stoppages.now(workload) : [];
    // What is tried again, cannot be read or only has another owner has not recovered.
    if (!stoppages || stoppages.some(causedBy(subject))) return;
    await this.sent.resolve(
      subject,
      async notice =>
        this.sent.isShared(subject) ||
        this.sender.send(resumptionMessage(notice, subject), notice.scope),
    );
  }
}

function causedBy(cause: ObjectRef) {
  return (it: JudgedStoppage) => objectKey(it.cause) === objectKey(cause);
}
