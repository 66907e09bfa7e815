import { compareText } from '@capstan-gitops/core';
import type { Target } from '@capstan-gitops/core/forms';
import { digestOf } from '../cluster';
import {
  ApiError,
  type ClusterWriter,
  type ResourceEvent,
} from './ClusterWriter';
import {
  describeChild,
  desiredChildren,
  isUpToDate,
  type ChildRef,
  type Desired,
  type LiveChild,
  type Resource,
} from './objects';
import type { Watches } from './Watches';

const REPAIRS_PER_MINUTE = 6;

interface Outcome {
  /** What keeps the children from being as they should. */
  events: ResourceEvent[];
  /** Whether to try again even if no watch reports a change. */
  retry: boolean;
}

interface ReconcilerOptions {
  annotationPrefix: string;
  watches: Pick<Watches, 'child' | 'childrenOf' | 'resources'>;
  writer: Pick<ClusterWriter, 'resource' | 'child' | 'apply' | 'remove'>;
}

interface Applied {
  digest: string;
  /** A digest of the child as the server stored it, which a webhook may have changed. */
  result: string;
  repairedAt: number[];
}

const isOlder = (a: Resource, b: Resource) =>
  (compareText(a.createdAt, b.createdAt) || compareText(a.uid, b.uid)) < 0;

const contentDigest = (
  { object: { spec, data, metadata } }: LiveChild,
  { object }: Desired,
) => {
  // Other controllers add annotations after each write.
  const { labels, annotations } = Object(metadata);
  const keys = Object.keys(Object(object.metadata).annotations);
  return digestOf([spec, data, labels, keys.map(key => annotations[key])]);
};

/**
 * Brings one resource's children in line. The watches only say whether there
 * is work; every write rests on a fresh reading.
 */
export class Reconciler {
  readonly #applied = new Map<string, Applied>();

  constructor(private readonly options: ReconcilerOptions) {}

  async run(target: Target, known: Resource): Promise<Outcome> {
    let resource = known;
    let plan = this.#plan(target, resource);
    if (plan.toApply.length + plan.toRemove.length > 0) {
      const fresh = await this.options.writer.resource(target, known);
      if (fresh?.uid !== known.uid || fresh.isUnmanaged)
        return { events: [], retry: false };
      resource = fresh;
      plan = this.#plan(target, resource);
    }
    if (plan.faults.length > 0) {
      const message = `Its children are left as they are: ${plan.faults.join('; ')}`;
      return { events: [{ reason: 'Invalid', message }], retry: false };
    }

    const events: ResourceEvent[] = [];
    const failedKinds = new Set<string>();
    let hasRaced = false;
    const attempt = async (
      ref: ChildRef,
      step: Promise<ResourceEvent | void>,
    ) => {
      const event = await step.catch((error): ResourceEvent | undefined => {
        if (!(error instanceof ApiError)) throw error;
        if (error.status === 409) {
          hasRaced = true;
          return undefined;
        }
        const message = `${describeChild(ref)}: ${error.message}`;
        return { reason: 'WriteFailed', message };
      });
      if (!event) return;
      events.push(event);
      failedKinds.add(ref.type.kind);
    };
    for (const desired of plan.toApply)
      await attempt(desired, this.#apply(resource, desired));
    // A child that was renamed stays until its successor exists.
    const removable = plan.toRemove.filter(
      it => !hasRaced && !failedKinds.has(it.type.kind),
    );
    for (const ref of removable)
      await attempt(ref, this.#remove(resource, ref));
    return { events, retry: hasRaced || events.length > 0 };
  }

  #plan(target: Target, resource: Resource) {
    const { annotationPrefix, watches } = this.options;
    // Of two that share a value which must be unique, the first keeps it.
    const instances = target.usesInstances
      ? watches
          .resources()
          .filter(it => isOlder(it, resource))
          .map(it => it.object)
      : undefined;
    const context = { annotationPrefix, now: new Date(), instances };
    const { children, faults } = desiredChildren(target, resource, context);
    if (faults.length > 0) return { faults, toApply: [], toRemove: [] };

    const wanted = new Set(children.map(describeChild));
    for (const id of this.#applied.keys())
      if (!wanted.has(id)) this.#applied.delete(id);
    return {
      faults,
      toApply: children.filter(desired => {
        const live = watches.child(desired);
        return (
          live?.owner?.uid !== resource.uid || !this.#isSettled(live, desired)
        );
      }),
      toRemove: watches
        .childrenOf(resource)
        .filter(ref => !wanted.has(describeChild(ref))),
    };
  }

  #isSettled(live: LiveChild, desired: Desired): boolean {
    if (live.isDeleting || isUpToDate(live, desired)) return true;
    const last = this.#applied.get(describeChild(desired));
    return (
      last?.digest === desired.digest &&
      last.result === contentDigest(live, desired)
    );
  }

  async #apply(
    resource: Resource,
    desired: Desired,
  ): Promise<ResourceEvent | void> {
    const { writer } = this.options;
    const id = describeChild(desired);
    const live = await writer.child(desired);
    if (live && live.owner?.uid !== resource.uid)
      return {
        reason: 'NotOwned',
        message: `${id} exists, and was not made for this resource. Delete it, or use another name`,
      };
    if (live && this.#isSettled(live, desired)) return undefined;

    const { digest } = desired;
    const last = this.#applied.get(id);
    const now = Date.now();
    const earlier =
      last?.digest === digest
        ? last.repairedAt.filter(at => now - at < 60_000)
        : [];
    if (earlier.length >= REPAIRS_PER_MINUTE)
      return {
        reason: 'Contested',
        message: `Something else keeps changing ${id}, so it is repaired less often`,
      };
    const stored = await writer.apply(resource, desired, live);
    const result = contentDigest(stored, desired);
    const repairedAt = last?.digest === digest ? [...earlier, now] : [];
    this.#applied.set(id, { digest, result, repairedAt });
    return undefined;
  }

  async #remove(resource: Resource, ref: ChildRef): Promise<void> {
    const { writer } = this.options;
    const live = await writer.child(ref);
    if (live?.owner?.uid === resource.uid && !live.isDeleting)
      await writer.remove(resource, ref, live);
  }
}
