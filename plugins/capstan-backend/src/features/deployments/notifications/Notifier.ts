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
  objectKey,
  versionName,
  type Alert,
} from '@capstan-gitops/core';
import { Sender } from '../../../notifications/Sender';
import type { SentNotifications } from '../../../notifications/SentNotifications';
import type { SharedServices } from '../../../services/SharedServices';
import type { Failures } from '../../../workloads/Failures';
import { primaryOf } from '../../../workloads/primaries';
import type { Releases } from '../../../workloads/Releases';
import {
  addressOf,
  alertMessage,
  endingMessage,
  type Ending,
} from './messages';

const FIRST_RETRY_MS = 1_000;
const LAST_RETRY_MS = 60_000;

/** How long a controller's verdict waits for the pods that explain it to be read. */
const DIAGNOSIS_MS = 30_000;

/** How long each state must last, in units of `delaySeconds`. */
const PATIENCE = { reported: 0, diagnosed: 1, recovery: 2, unexplained: 4 };

/** What is to be done about a workload, if it stays as it is for `waitMs`. */
type Task = { waitMs: number } & (
  | { step: 'fail' | 'wait'; alert: Alert }
  | { step: 'resolve'; ending: Ending }
  | { step: 'rearm' }
);

interface OpenTask {
  object: ObjectRef;
  step: Task['step'];
  since: number;
  dueAt: number;
}

type NotifierServices = SharedServices & {
  rollouts: Releases;
  failures: Failures;
};

/** Tells owners of each alert once, and of its end, for as long as this replica is the leader. */
export class Notifier implements RunningTask {
  /** By the workload's key. Each stays until it is done, or no longer called for. */
  readonly #open = new Map<string, OpenTask>();
  readonly #loop: WorkLoop;
  readonly #unsubscribes: (() => void)[];
  #isStopped = false;

  constructor(
    private readonly services: NotifierServices,
    private readonly sent: SentNotifications,
    private readonly sender = new Sender(services),
  ) {
    const { workloads, failures, logger, mirror, rollouts } = services;
    this.#loop = new WorkLoop('Notifying owners', () => this.#work(), logger);
    this.#unsubscribes = [
      workloads.graph.onChange(({ objects }) => this.#note(objects)),
      rollouts.onChange(change => this.#note(change.workloads)),
      failures.onChange(objects => this.#note(objects)),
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

  #taskFor(object: ObjectRef): Task | undefined {
    const { config, failures, rollouts, workloads } = this.services;
    const { graph } = workloads;
    // A primary's failures are told as its target's.
    if (graph.targetOf(object) && !this.sent.has(object)) return undefined;
    const workload = graph.workload(object);
    const primary = primaryOf(graph, object)?.workload.status;
    const rollout = workload && rollouts.statusOf(object, workload);
    if (rollout === 'failed') return undefined;
    const failing = workload && failures.of(object);
    const state = failing
      ? alertOf(
          { ...workload, primary },
          rollout,
          failing.diagnoses,
          failing.ofNewest,
        )
      : 'gone';
    if (typeof state === 'string' && !this.sent.has(object)) return undefined;

    const delayMs = config.rollouts.notifications.delaySeconds * 1000;
    const notice = this.sent.noticeOf(object);
    const hasFailed = notice && notice.type !== 'waiting';
    // A crash loop looks well between its crashes.
    const recoveryMs = hasFailed ? PATIENCE.recovery * delayMs : 0;
    if (typeof state === 'object') {
      if (this.sent.hasTold(object, state)) return undefined;
      if (state.type === 'waiting')
        return { step: 'wait', alert: state, waitMs: recoveryMs };
      const readingMs = failing?.isPending ? DIAGNOSIS_MS : 0;
      const waitMs = Math.max(PATIENCE[state.evidence] * delayMs, readingMs);
      return { step: 'fail', alert: state, waitMs };
    }
    if (state === 'unclear') return undefined;
    // The pods that have yet to be read may show that the failure holds.
    if (failing?.isPending && notice?.type !== 'waiting') return undefined;
    if (state !== 'moving' || !hasFailed)
      return { step: 'resolve', ending: state, waitMs: recoveryMs };
    // A new attempt is no recovery yet, but its failure would be news.
    return notice.told.length > 0
      ? { step: 'rearm', waitMs: recoveryMs }
      : undefined;
  }

  /** Brings a workload's entry up to date. Its wait starts again when another step is called for. */
  #review(object: ObjectRef): (Task & OpenTask) | undefined {
    const key = objectKey(object);
    const task = this.#taskFor(object);
    const earlier = this.#open.get(key);
    if (!task) {
      this.#open.delete(key);
      return undefined;
    }
    const { step, waitMs } = task;
    const since = earlier?.step === step ? earlier.since : performance.now();
    const open = { object, step, since, dueAt: since + waitMs };
    this.#open.set(key, open);
    return { ...open, ...task };
  }

  #note(objects: ObjectRef[]): void {
    for (const object of objects) {
      const task = this.#review(object);
      if (task) this.#loop.request(task.dueAt - performance.now());
    }
  }

  async #work(): Promise<void> {
    for (const { object, dueAt } of [...this.#open.values()]) {
      if (this.#isStopped) return;
      if (dueAt > performance.now()) continue;
      const { graph } = this.services.workloads;
      const source = graph.sourceOf(object);
      // Old data from a cluster that cannot be read neither begins nor ends an alert.
      if (!source || !isCurrent(source)) continue;
      if (!graph.steering.isKnown(object)) continue;
      const task = this.#review(object);
      if (!task || task.dueAt > performance.now()) continue;
      await this.#carryOut(task);
      this.#review(object);
    }
    const now = performance.now();
    let nextMs = Infinity;
    for (const { dueAt } of this.#open.values()) {
      // A new workload usually gets its entity within moments, so retries slow down.
      const retryMs = Math.min(
        FIRST_RETRY_MS + (now - dueAt) / 4,
        LAST_RETRY_MS,
      );
      nextMs = Math.min(nextMs, dueAt > now ? dueAt - now : retryMs);
    }
    if (this.#open.size > 0) this.#loop.request(nextMs);
  }

  async #carryOut(task: Task & OpenTask): Promise<void> {
    const { object } = task;
    if (task.step === 'rearm') return this.sent.rearm(object);
    if (this.sender.isSilent) return undefined;
    return task.step === 'resolve'
      ? this.#resolve(object, task.ending)
      : this.#notify(object, task.alert);
  }

  async #notify(object: ObjectRef, alert: Alert): Promise<void> {
    const { workloads, ownership } = this.services;
    // The owner may be named by a Namespace that has not been listed yet.
    if (workloads.namespaceSourceOf(object)?.connecting) return;
    const row = (await ownership.read()).rows.get(objectKey(object));
    const address = row && addressOf(row);
    if (!address) return;
    await this.sent.send(object, alert, address, scope =>
      this.sender.send(alertMessage(address, object, alert), scope),
    );
  }

  /** Backstage cannot withdraw a notification, but replaces one that has the same scope. */
  async #resolve(object: ObjectRef, ending: Ending): Promise<void> {
    const workload = this.services.workloads.graph.workload(object);
    const version = workload && versionName(workload.status.images);
    await this.sent.resolve(object, notice =>
      this.sender.send(
        endingMessage(notice, object, notice.type, ending, version),
        notice.scope,
      ),
    );
  }
}
