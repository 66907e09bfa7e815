import { toError } from '@backstage/errors';
import {
  WorkLoop,
  type LeaderLease,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import type { Target } from '@capstan-gitops/core/forms';
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { SharedServices } from '../../../services/SharedServices';
import { ClusterWriter, type ResourceEvent } from './ClusterWriter';
import type { Resource } from './objects';
import { Reconciler } from './Reconciler';
import { Watches, type ResourceRef } from './Watches';

/** Lets the objects of one `kubectl apply` arrive together. */
const GATHER_MS = 50;
const MINUTE_MS = 60_000;
const FIRST_RETRY_MS = 500;
/** A cluster forgets an Event after an hour. */
const REPEAT_EVENT_MS = 10 * MINUTE_MS;
const BATCH_SIZE = 5;
const RECOVERED: ResourceEvent = {
  reason: 'Reconciled',
  message: 'Its children are as the Katalog describes them',
};

interface Tracked {
  uid: string;
  reconciler: Reconciler;
  failures: number;
  recorded: ResourceEvent[];
  recordedAt: number;
}

const keyOf = ({ namespace, name }: ResourceRef) => `${namespace}/${name}`;

/** Decides when each of one target's resources is reconciled. */
export class TargetController {
  readonly #watches: Watches;
  readonly #writer: ClusterWriter;
  readonly #loop: WorkLoop;
  readonly #due = new Map<string, { ref: ResourceRef; at: number }>();
  readonly #tracked = new Map<string, Tracked>();
  #isStopped = false;

  constructor(
    private target: Target,
    private readonly cluster: string,
    private readonly services: SharedServices & { lease: LeaderLease },
  ) {
    const { logger, mirror } = services;
    this.#writer = new ClusterWriter(cluster, services);
    this.#loop = new WorkLoop(
      `The controller of ${target.name}`,
      () => this.#pass(),
      logger,
    );
    this.#watches = new Watches(mirror, cluster, target, ref =>
      this.#schedule(ref, 0),
    );
  }

  /** Switches to a target's new version. Gives false if that needs other watches. */
  follows(target: Target): boolean {
    const keys = ['apiVersion', 'kind', 'plural', 'namespaced'] as const;
    if (
      this.#watches.hasEnded ||
      keys.some(key => target[key] !== this.target[key])
    )
      return false;
    if (target !== this.target)
      for (const resource of this.#watches.resources())
        this.#schedule(resource, 0);
    this.target = target;
    // A source may have turned live.
    this.#loop.request(GATHER_MS);
    return true;
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    this.#watches.stop();
    await this.#loop.stop();
  }

  #schedule({ namespace, name }: ResourceRef, inMs: number): void {
    const ref = { namespace, name };
    const earlier = this.#due.get(keyOf(ref))?.at ?? Infinity;
    const at = Math.min(performance.now() + inMs, earlier);
    this.#due.set(keyOf(ref), { ref, at });
    this.#loop.request(Math.max(inMs, GATHER_MS));
  }

  async #pass(): Promise<void> {
    const waiting = () =>
      [...this.#due.values()].filter(({ ref }) =>
        this.#watches.isLive(ref.namespace),
      );
    const ready = waiting().filter(({ at }) => at <= performance.now());
    while (ready.length > 0 && !this.#isStopped) {
      await Promise.all(
        ready.splice(0, BATCH_SIZE).map(({ ref }) => this.#visit(ref)),
      );
      await yieldToOthers();
    }
    const next = waiting().reduce((min, { at }) => Math.min(min, at), Infinity);
    if (next < Infinity)
      this.#loop.request(Math.max(next - performance.now(), GATHER_MS));
  }

  async #visit(ref: ResourceRef): Promise<void> {
    if (!this.#watches.isLive(ref.namespace)) return;
    const key = keyOf(ref);
    this.#due.delete(key);
    const resource = this.#watches.resource(ref);
    if (!resource || resource.isUnmanaged) {
      this.#tracked.delete(key);
      return;
    }
    const { target } = this;
    const tracked = this.#track(resource);
    // Computed before the work, so that a minute which ends during the work is not missed.
    const minuteEnd = (Math.floor(Date.now() / MINUTE_MS) + 1) * MINUTE_MS;
    let retry = true;
    try {
      const outcome = await tracked.reconciler.run(target, resource);
      if (outcome.events.length > 0 || !outcome.retry)
        await this.#recordEvent(resource, tracked, outcome.events);
      retry = outcome.retry;
    } catch (error) {
      if (tracked.failures === 0 && !this.#isStopped)
        this.#warn(resource, `will be tried again: ${toError(error).message}`);
    }
    const retryMs = Math.min(FIRST_RETRY_MS * 2 ** tracked.failures, MINUTE_MS);
    if (retry) this.#schedule(ref, retryMs);
    tracked.failures = retry ? tracked.failures + 1 : 0;
    if (target.usesClock || target.usesInstances)
      this.#schedule(ref, minuteEnd - Date.now());
    else if (tracked.recorded.length > 0) this.#schedule(ref, REPEAT_EVENT_MS);
  }

  #track(resource: Resource): Tracked {
    const known = this.#tracked.get(keyOf(resource));
    if (known?.uid === resource.uid) return known;
    const reconciler = new Reconciler({
      annotationPrefix: this.services.config.workloads.annotationPrefix,
      watches: this.#watches,
      writer: this.#writer,
    });
    const { uid } = resource;
    const tracked = {
      uid,
      reconciler,
      failures: 0,
      recorded: [],
      recordedAt: 0,
    };
    this.#tracked.set(keyOf(resource), tracked);
    return tracked;
  }

  async #recordEvent(
    resource: Resource,
    tracked: Tracked,
    all: ResourceEvent[],
  ): Promise<void> {
    const events = all.slice(0, BATCH_SIZE);
    const isChanged = !isDeepStrictEqual(events, tracked.recorded);
    const isExpiring =
      events.length > 0 &&
      performance.now() - tracked.recordedAt >= REPEAT_EVENT_MS;
    if (!isChanged && !isExpiring) return;
    if (isChanged)
      for (const { message } of events) this.#warn(resource, message);
    for (const resourceEvent of events.length > 0 ? events : [RECOVERED])
      await this.#writer.recordEvent(resource, resourceEvent);
    tracked.recorded = events;
    tracked.recordedAt = performance.now();
  }

  #warn(resource: Resource, message: string): void {
    this.services.logger.warn(
      `${this.target.kind} ${keyOf(resource)} in ${this.cluster}: ${message}`,
    );
  }
}
