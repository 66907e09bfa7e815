import type { InfrastructureCause } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  WorkLoop,
  type RunningTask,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { objectKey, refOf } from '@capstan-gitops/core';
import { Bursts } from '../../../notifications/Bursts';
import type { Sender } from '../../../notifications/Sender';
import type { SentNotifications } from '../../../notifications/SentNotifications';
import type { SharedServices } from '../../../services/SharedServices';
import { forEachInSlices } from '../../../utils/forEachInSlices';
import { type Ref } from '../nodes';
import type { Trees } from '../Trees';
import { InstanceAddresses } from './InstanceAddresses';
import { endingMessage, troubleMessage, type News } from './messages';
import { alertFor, identityOf, standingOf, subjectOf } from './standingOf';
import { nextStep, type Ending, type Step, type Trouble } from './steps';

/** Changes are gathered for this long, in units of `delaySeconds`. */
const GATHER = 0.1;
const FIRST_RETRY_MS = 1_000;
const LAST_RETRY_MS = 60_000;

interface OpenStep {
  instance: Ref;
  step: Step;
  /** When a step of this type was first called for. */
  since: number;
  /** Since when the tree has been failing or waiting, which it may do by turns. */
  unreadySince?: number;
  /** Set once it has been tried. */
  retryAt: number;
}

const dueAt = ({ since, step }: OpenStep) => since + step.waitMs;
const nextTryOf = (open: OpenStep) => Math.max(dueAt(open), open.retryAt);

/** Tells owners once of a tree that fails or is stuck, and of its end, for as long as this replica is the leader. */
export class InstanceNotifier implements RunningTask {
  /** Like `#dirty`, by the instance's key. */
  readonly #open = new Map<string, OpenStep>();
  readonly #dirty = new Map<string, Ref>();
  readonly #dirtyClusters = new Set<string>();
  readonly #addresses: InstanceAddresses;
  readonly #bursts: Bursts;
  readonly #loop: WorkLoop;
  readonly #delayMs: number;
  readonly #unsubscribe: () => void;
  #isStopped = false;

  constructor(
    private readonly services: SharedServices,
    private readonly trees: Trees,
    private readonly sent: SentNotifications,
    private readonly sender: Sender,
  ) {
    const { config, logger, mirror } = services;
    this.#delayMs = config.rollouts.notifications.delaySeconds * 1000;
    this.#addresses = new InstanceAddresses(services);
    this.#bursts = new Bursts(this.#delayMs);
    const description = 'Notifying owners of infrastructure';
    this.#loop = new WorkLoop(description, () => this.#work(), logger);
    this.#unsubscribe = trees.onChange(({ instances, clusters }) => {
      for (const it of instances) this.#dirty.set(objectKey(it), it);
      for (const it of clusters) this.#dirtyClusters.add(it);
      this.#loop.request(GATHER * this.#delayMs);
    });
    for (const { name } of mirror.clusters()) this.#dirtyClusters.add(name);
    this.#loop.request();
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    this.#unsubscribe();
    await this.#loop.stop();
  }

  async #work(): Promise<void> {
    await this.#reviewChanges();
    const news: News[] = [];
    const isDue = (it: OpenStep) => nextTryOf(it) <= performance.now();
    for (const { instance } of [...this.#open.values()].filter(isDue)) {
      const open = this.#review(instance);
      if (!open || !isDue(open)) continue;
      this.#putOff(open);
      if (!this.#maySend()) continue;
      const { step } = open;
      if (step.type === 'resolve') await this.#resolve(instance, step.ending);
      else news.push(...(await this.#newsOf(instance, step.type, step.cause)));
    }
    const audiences = Map.groupBy(
      news,
      ({ address, trouble }) =>
        `${address.recipient} ${address.environment} ${trouble}`,
    );
    for (const [audience, own] of audiences)
      for (const together of this.#bursts.pace(audience, own))
        await this.#tell(audience, together);

    let nextAt = Infinity;
    for (const it of this.#open.values())
      nextAt = Math.min(nextAt, nextTryOf(it));
    if (nextAt < Infinity) this.#loop.request(nextAt - performance.now());
  }

  async #reviewChanges(): Promise<void> {
    const clusters = [...this.#dirtyClusters];
    this.#dirtyClusters.clear();
    for (const cluster of clusters)
      for (const it of this.#instancesIn(cluster))
        this.#dirty.set(objectKey(it), it);
    await forEachInSlices([...this.#dirty], ([key, instance]) => {
      this.#dirty.delete(key);
      this.#review(instance);
    });
  }

  *#instancesIn(cluster: string): Iterable<Ref> {
    const kinds = this.services.infrastructure.instanceKinds(cluster);
    for (const { defined, mirrored } of kinds)
      for (const namespace of mirrored.namespaces(cluster))
        for (const name of mirrored.names(cluster, namespace))
          yield refOf({ ...defined, namespace, name });
    for (const it of this.sent.instances())
      if (it.cluster === cluster) yield refOf({ group: '', ...it });
  }

  /** Brings an instance's entry up to date. Its wait starts again when another step is called for. */
  #review(instance: Ref): OpenStep | undefined {
    const key = objectKey(instance);
    const earlier = this.#open.get(key);
    const now = performance.now();
    const standing = standingOf(this.services, this.trees, this.sent, instance);
    const unreadySince = earlier?.unreadySince ?? now;
    const clock = {
      delayMs: this.#delayMs,
      now: Date.now(),
      unreadyMs: now - unreadySince,
    };
    const step = standing && nextStep(standing, clock);
    if (!step) {
      this.#open.delete(key);
      return undefined;
    }
    const same = earlier?.step.type === step.type ? earlier : undefined;
    const open = {
      instance,
      step,
      since: step.type === 'stuck' ? unreadySince : (same?.since ?? now),
      unreadySince: step.type === 'resolve' ? undefined : unreadySince,
      retryAt: same?.retryAt ?? 0,
    };
    this.#open.set(key, open);
    return open;
  }

  /** A new instance usually gets its entity within moments, so retries slow down. */
  #putOff(open: OpenStep): void {
    const now = performance.now();
    const retryMs = FIRST_RETRY_MS + (now - dueAt(open)) / 4;
    open.retryAt = now + Math.min(retryMs, LAST_RETRY_MS);
  }

  #maySend(): boolean {
    return !this.#isStopped && !this.sender.isSilent;
  }

  async #newsOf(
    instance: Ref,
    trouble: Trouble,
    { object: part }: InfrastructureCause,
  ): Promise<News[]> {
    const identity = identityOf(this.services, instance);
    const known = this.trees.examine(instance);
    const address = known && (await this.#addresses.of(known.tree));
    if (!address) return [];
    const examine = () => this.trees.examine(instance, { withWarnings: true });
    await this.trees.hurry([examine() ?? []].flat());
    const { tree } = examine() ?? {};
    const cause = tree?.causes.find(
      it => objectKey(it.object) === objectKey(part),
    );
    // Another team may have made a namesake meanwhile.
    const isSame = identityOf(this.services, instance)?.uid === identity?.uid;
    return cause && isSame
      ? [{ instance, address: { ...address, part, identity }, trouble, cause }]
      : [];
  }

  async #tell(audience: string, [first, ...rest]: News[]): Promise<void> {
    if (!this.#maySend()) return;
    const subject = subjectOf(first.instance);
    const alert = alertFor(first.trouble);
    await this.sent.send(subject, alert, first.address, scope =>
      this.sender.send(troubleMessage(first, rest), scope),
    );
    if (!this.sent.hasTold(subject, alert)) return;
    this.#bursts.count(audience);
    for (const it of rest)
      await this.sent.join(subjectOf(it.instance), it.address, subject);
  }

  async #resolve(instance: Ref, ending: Ending): Promise<void> {
    const subject = subjectOf(instance);
    await this.sent.resolve(
      subject,
      async notice =>
        this.sent.isShared(subject) ||
        this.sender.send(endingMessage(notice, instance, ending), notice.scope),
    );
  }
}
