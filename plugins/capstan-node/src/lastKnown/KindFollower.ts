import type {
  ObjectRef,
  SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  getOrCreate,
  kindId,
  namespaceRefOf,
  objectKey,
  qualifiedKind,
  type KindSpec,
  type KubeObject,
} from '@capstan-gitops/core';
import type { MirroredKind, MirrorService } from '../mirror/types';
import { FirstListGate } from './FirstListGate';
import type { LastKnownStore } from './LastKnownStore';
import { isSettled } from '../mirror/settled';

const TICK_MS = 1_000;
/** After this much work, requests get their turn. */
const SLICE_MS = 10;

/** @public */
export interface FollowOptions<O extends KubeObject, T> {
  kinds: readonly MirroredKind<O>[];
  /** Whether an object is to be stored. Default: all are. */
  filter?(found: O, object: ObjectRef): boolean;
  /** The value to store for an object, or nothing to leave the store as it is. */
  read(found: O, object: ObjectRef, stored: T | undefined): T | undefined;
  /** False for an object that was created again and is not yet filled in. It counts as missing. */
  isComplete?(found: O, stored: T): boolean;
  /** While true, the cluster's first objects are held back. */
  waitsFor?(cluster: string): boolean;
  /** For the stored objects of kinds that `add` may bring later. Without it, they are deleted at the start. */
  laterKinds?: {
    has(stored: T): boolean;
    /** Whether it is known that the object's cluster no longer has its kind. */
    isGone(object: ObjectRef): boolean;
  };
}

type RefKind = Pick<ObjectRef, 'kind' | 'group'>;

/** A kind of workload says whether refs to it need its group. Refs to other kinds always have it. */
const refKindOf = (spec: KindSpec & { refKind?: RefKind }): RefKind =>
  spec.refKind ?? { kind: spec.kind, ...(spec.group && { group: spec.group }) };

const refTo = (spec: KindSpec, cluster: string, it: KubeObject): ObjectRef => ({
  cluster,
  namespace: it.namespace,
  ...refKindOf(spec),
  name: it.name,
});

const isOfKind = (object: ObjectRef, { spec }: MirroredKind<KubeObject>) =>
  qualifiedKind(refKindOf(spec)) === qualifiedKind(object);

const sourceOf = (kind: MirroredKind<KubeObject>, object: ObjectRef) =>
  kind.sourceOf(object.cluster, namespaceRefOf(object).name);

/** Changes when the source has been away, and so may have missed deletions. */
const epochOf = ({ cluster, namespace, since }: SourceState) =>
  `${cluster} ${namespace} ${since}`;

/**
 * Keeps a last-known store equal to some mirrored kinds wherever they are
 * current, and leaves it alone everywhere else. Keys are `objectKey`s.
 *
 * @public
 */
export class KindFollower<
  O extends KubeObject,
  T extends { object: ObjectRef },
> {
  readonly #gate: FirstListGate<{ object: ObjectRef; found?: O }>;
  readonly #stops: (() => void)[] = [];
  readonly #kinds: MirroredKind<O>[];
  readonly #subscriptions = new Map<MirroredKind<O>, () => void>();
  /** By kind, the epochs of the sources that have been compared with the store. */
  readonly #compared = new Map<MirroredKind<O>, Set<string>>();
  /** The clusters and kinds that were not live at the start, so that their objects were passed over. */
  readonly #passedOver = new Set<string>();
  readonly #comparisons: Iterator<void>[] = [];
  /** The stored objects whose kinds are not followed now, by key. */
  readonly #awaitingKinds = new Map<string, ObjectRef>();
  #slice?: NodeJS.Immediate;

  /** An entity source gets one from `context.follow`. */
  constructor(
    private readonly store: LastKnownStore<T>,
    private readonly options: FollowOptions<O, T>,
    mirror: Pick<MirrorService, 'onSourcesChange' | 'tallies'>,
  ) {
    const { waitsFor, laterKinds } = options;
    const kinds = [...options.kinds];
    this.#kinds = kinds;
    this.#gate = new FirstListGate(
      mirror,
      kinds,
      waitsFor,
      ({ object, found }) => this.#store(object, found),
    );
    const watched = kinds.map(({ spec }) => qualifiedKind(refKindOf(spec)));
    for (const [key, value] of store.values) {
      if (watched.includes(qualifiedKind(value.object))) continue;
      if (laterKinds?.has(value)) this.#awaitingKinds.set(key, value.object);
      else store.delete(key);
    }
    this.#gate.update();
    for (const kind of kinds) this.#subscribe(kind);
    const timer = setInterval(() => this.#tick(), TICK_MS);
    this.#stops.push(
      () => clearInterval(timer),
      mirror.onSourcesChange(() => this.#gate.update()),
    );
  }

  /** Whether the cluster's first objects have yet to reach the store. */
  isListing(cluster: string): boolean {
    return this.#gate.isListing(cluster);
  }

  /** Reads an object again, because something else that `filter` or `read` looks at has changed. */
  refresh(object: ObjectRef): void {
    const { cluster, namespace, name } = object;
    for (const kind of this.#kinds) {
      const found =
        isOfKind(object, kind) && kind.get(cluster, namespace, name);
      if (found) this.#accept(object, found);
    }
  }

  /** Follows a kind that was learnt at run time, and is watched in one cluster. */
  add(kind: MirroredKind<O>, cluster: string): void {
    for (const [key, object] of this.#awaitingKinds)
      if (object.cluster === cluster && isOfKind(object, kind)) {
        this.#awaitingKinds.delete(key);
        // The new watch decides afresh whether it is missing.
        if (this.store.isMissing(key)) this.store.markPresent(key, object);
      }
    this.#kinds.push(kind);
    this.#subscribe(kind);
  }

  /** Its stored objects stay until it is added again, or is known to be gone. */
  remove(kind: MirroredKind<O>, cluster: string): void {
    if (!this.#kinds.includes(kind)) return;
    this.#kinds.splice(this.#kinds.indexOf(kind), 1);
    this.#compared.delete(kind);
    this.#subscriptions.get(kind)?.();
    this.#subscriptions.delete(kind);
    const kindName = qualifiedKind(refKindOf(kind.spec));
    for (const key of this.store.values.keys()) {
      const { object } =
        (key.split('/').at(-2) === kindName && this.store.values.get(key)) ||
        {};
      if (object?.cluster === cluster) this.#awaitingKinds.set(key, object);
    }
  }

  stop(): void {
    for (const stop of [...this.#stops, ...this.#subscriptions.values()])
      stop();
    clearImmediate(this.#slice);
  }

  #subscribe(kind: MirroredKind<O>): void {
    let isReplaying = true;
    const unsubscribe = kind.subscribe(
      ({ cluster, before, after, forgotten }) => {
        if (forgotten) return;
        const object = refTo(kind.spec, cluster, (after ?? before)!);
        // What a stale mirror holds may be older than what the last leader stored.
        // One that is still connecting holds a part of its first list.
        const source = isReplaying ? sourceOf(kind, object) : undefined;
        if (isReplaying && source?.state !== 'live' && !source?.connecting) {
          this.#passedOver.add(`${cluster} ${kindId(kind.spec)}`);
          return;
        }
        const isEdit =
          after &&
          before?.uid === after.uid &&
          !this.store.isMissing(objectKey(object));
        if (isEdit) this.#accept(object, after);
        else this.#compare(kind, object, after, !isReplaying);
      },
    );
    isReplaying = false;
    this.#subscriptions.set(kind, unsubscribe);
  }

  #isWanted(object: ObjectRef, found: O | undefined): found is O {
    return (
      found !== undefined && (this.options.filter?.(found, object) ?? true)
    );
  }

  #countsAsPresent(object: ObjectRef, found: O | undefined): boolean {
    const stored = this.store.values.get(objectKey(object));
    return (
      this.#isWanted(object, found) &&
      (!stored || (this.options.isComplete?.(found, stored) ?? true))
    );
  }

  /** Handles an object that has come or gone. Unlike an edit, that may start a grace. */
  #compare(
    kind: MirroredKind<O>,
    object: ObjectRef,
    found: O | undefined,
    isNew = false,
  ): void {
    const key = objectKey(object);
    const isMissing =
      this.store.values.has(key) &&
      !this.#countsAsPresent(object, found) &&
      // Without a source, the configuration has dropped its namespace.
      sourceOf(kind, object) !== undefined;
    if (!isMissing) {
      this.#accept(object, found, isNew);
      return;
    }
    const { cluster, namespace, name } = object;
    this.#gate.cancel(cluster, key);
    this.store.markMissing(key, {
      spec: kind.spec,
      isUninstalled: () =>
        this.#kinds.includes(kind)
          ? sourceOf(kind, object)?.state === 'not-installed'
          : (this.options.laterKinds?.isGone(object) ?? false),
      accepts: raw => this.#countsAsPresent(object, kind.spec.project(raw)),
      // An incomplete object is taken as it is, once its grace is over.
      onGone: () => this.#accept(object, kind.get(cluster, namespace, name)),
    });
  }

  #accept(object: ObjectRef, found: O | undefined, isNew = false): void {
    const { store } = this;
    const key = objectKey(object);
    if (this.#isWanted(object, found)) {
      store.markPresent(key, object, isNew);
      this.#gate.pass(object.cluster, key, { object, found });
    } else if (store.values.has(key)) {
      this.#gate.pass(object.cluster, key, { object });
    } else this.#gate.cancel(object.cluster, key);
  }

  #store(object: ObjectRef, found: O | undefined): void {
    const { store, options } = this;
    const key = objectKey(object);
    const value = found && options.read(found, object, store.values.get(key));
    if (value) store.set(key, value, false);
    else if (!found) store.delete(key);
  }

  #tick(): void {
    this.#gate.update();
    const due: [MirroredKind<O>, cluster: string][] = [];
    this.#missObjectsWithoutKind();
    for (const kind of this.#kinds) {
      const settled = kind.sources().filter(isSettled);
      const compared = this.#compared.get(kind);
      this.#compared.set(kind, new Set(settled.map(epochOf)));
      const fresh = settled.filter(source => !compared?.has(epochOf(source)));
      for (const cluster of new Set(fresh.map(source => source.cluster)))
        due.push([kind, cluster]);
    }
    if (due.length > 0) this.#comparisons.push(this.#reconcileAll(due));
    if (!this.#slice) this.#runSlice();
  }

  #missObjectsWithoutKind(): void {
    for (const [key, object] of this.#awaitingKinds) {
      const isUninstalled = () => this.options.laterKinds!.isGone(object);
      if (!this.store.values.has(key)) this.#awaitingKinds.delete(key);
      else if (isUninstalled()) this.store.markMissing(key, { isUninstalled });
    }
  }

  #runSlice(): void {
    const queue = this.#comparisons;
    const until = performance.now() + SLICE_MS;
    while (queue.length > 0 && performance.now() < until)
      if (queue[0].next().done) queue.shift();
    this.#slice =
      queue.length > 0 ? setImmediate(() => this.#runSlice()) : undefined;
  }

  /** Groups the stored keys once, which is quicker than reading their values. */
  *#reconcileAll(due: [MirroredKind<O>, cluster: string][]): Iterator<void> {
    const stored = new Map<string, string[]>();
    for (const key of this.store.values.keys()) {
      const parts = key.split('/');
      const group = `${parts.slice(0, -3).join('/')} ${parts.at(-2)}`;
      getOrCreate(stored, group, () => []).push(key);
      yield;
    }
    for (const [kind, cluster] of due) {
      const group = `${cluster} ${qualifiedKind(refKindOf(kind.spec))}`;
      yield* this.#reconcile(kind, cluster, stored.get(group) ?? []);
    }
  }

  /** Finds what came or went while no watch was running, one object for each step. */
  *#reconcile(
    kind: MirroredKind<O>,
    cluster: string,
    storedKeys: string[],
  ): Iterable<void> {
    const isAllSettled = () =>
      kind.sources().every(it => it.cluster !== cluster || isSettled(it));
    const isCertain = (object: ObjectRef) => {
      const source = sourceOf(kind, object);
      // Without a source, the namespace is no longer watched, or the cluster no longer supplied.
      return source
        ? isSettled(source)
        : kind.sources().some(it => it.cluster === cluster) && isAllSettled();
    };
    for (const stored of storedKeys) {
      const [namespace, , name] = stored.split('/').slice(-3);
      const isAbsent = !kind.has(cluster, namespace, name);
      const object = isAbsent && this.store.values.get(stored)?.object;
      if (object && isCertain(object)) this.#compare(kind, object, undefined);
      yield;
    }
    const key = `${cluster} ${kindId(kind.spec)}`;
    if (!this.#passedOver.delete(key)) return;
    for (const { object: found } of kind.entries(cluster)) {
      const object = refTo(kind.spec, cluster, found);
      if (isCertain(object)) this.#compare(kind, object, found);
      else this.#passedOver.add(key);
      yield;
    }
  }
}
