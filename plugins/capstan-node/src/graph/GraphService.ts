import type { LoggerService } from '@backstage/backend-plugin-api';
import { ConflictError } from '@backstage/errors';
import {
  isKind,
  type ObjectRef,
  type SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  ComponentIndex,
  isSameJson,
  kindId,
  namespaceKey,
  namespaceKind,
  namespaceRefOf,
  objectKey,
  qualifiedKind,
  SetMap,
  workloadKinds,
  workloadSpec,
  type Controller,
  type Declaration,
  type Declared,
  type IndexedWorkload,
  type KindSpec,
  type Owned,
  type Workload,
  type WorkloadKind,
  type WorkloadSettings,
  type WorkloadSpec,
} from '@capstan-gitops/core';
import { isDeepStrictEqual } from 'node:util';
import type { DeliveryProvider } from '../extensions/deliveryProviders';
import type { RolloutProvider } from '../extensions/rolloutProviders';
import { Listeners } from '../mirror/Listeners';
import type {
  MirroredKind,
  MirrorService,
  StoppableKind,
} from '../mirror/types';
import { OffHeapGroupedMap } from '../offHeap/OffHeapGroupedMap';
import { Deliveries } from './Deliveries';
import { OwnedObjects } from './OwnedObjects';
import { Primaries } from './Primaries';
import { ProviderErrors } from './ProviderErrors';
import { SteeringIndex } from './SteeringIndex';
import { toProviderWorkload } from './toProviderWorkload';
import type {
  Composer,
  GraphChange,
  LastKnown,
  MirroredWorkloads,
  Steering,
} from './types';

const ownersOf = (it?: Partial<Workload>) => it?.runtime?.owners ?? [];

/**
 * The one index of what the mirror holds: objects by group and kind, their
 * owners, and the component of each. All plugins of a process share it.
 *
 * @public
 */
export class GraphService {
  /** What each workload's annotations say, and the components that they ask for. */
  readonly components: ComponentIndex;
  /** Absent while `capstan.workloads.enabled` is false. */
  readonly namespaces?: MirroredKind<Declared>;
  readonly steering: Steering;
  /** By qualified kind. */
  readonly #workloadKinds = new Map<string, MirroredWorkloads>();
  readonly #kindListeners: ((kind: MirroredWorkloads) => void)[] = [];
  readonly #ownedIndexes = new Map<KindSpec, OwnedObjects<Owned>>();
  readonly #ownedKinds = new Set<MirroredKind<Owned>>();
  /** By namespace. Few are ever asked about, so each is indexed on demand. */
  readonly #workloadsByOwner = new Map<string, SetMap<ObjectRef>>();
  readonly #changes: Listeners<GraphChange>;
  readonly #deliveries: Deliveries;
  readonly #primaries: Primaries;
  #composer?: Composer;
  #pending?: Omit<GraphChange, 'objects' | 'entityRefs'> & {
    objects: Map<string, ObjectRef>;
  };

  constructor(
    private readonly mirror: MirrorService,
    private readonly settings: WorkloadSettings & { enabled: boolean },
    logger: Pick<LoggerService, 'error'>,
  ) {
    this.#changes = new Listeners(message =>
      logger.error(`A listener of the graph failed: ${message}`),
    );
    this.components = new ComponentIndex(
      settings,
      () => new OffHeapGroupedMap(),
    );
    const errors = new ProviderErrors(message => logger.error(message));
    this.#deliveries = new Deliveries({
      mirror,
      settings,
      errors,
      onOutdated: object => this.#redeliver(object),
    });
    this.steering = new SteeringIndex({
      mirror,
      errors,
      refTo: object => this.refTo(object),
      groupOf: object => this.groupOf(object),
    });
    this.#primaries = new Primaries({
      steering: this.steering,
      errors,
      has: it => this.#kindOf(it)!.has(it.cluster, it.namespace, it.name),
      onRegroup: objects => {
        for (const it of objects) this.#noteChange(it).declarations = true;
      },
    });
    this.steering.onChange(({ workloads }) =>
      this.#primaries.review(workloads),
    );
    if (!settings.enabled) return;
    this.namespaces = mirror.watch(namespaceKind(settings));
    this.#follow(this.namespaces, { kind: 'Namespace' });
    for (const spec of workloadKinds(settings)) this.#watchWorkloads(spec);
  }

  /** Returns the function that unsubscribes. */
  onChange(listener: (change: GraphChange) => void): () => void {
    return this.#changes.add(listener);
  }

  /** Call it while the backend starts. Throws if the group and kind are there already. */
  addWorkloadKind(kind: WorkloadKind): void {
    // Modules start in no fixed order, so refs to their kinds always name the group.
    this.#watchWorkloads(workloadSpec(kind, this.settings, true));
  }

  /** Lets workloads inherit through the provider. One whose id is there already is passed over. */
  addDeliveryProvider(provider: DeliveryProvider): void {
    if (!this.namespaces || !this.#deliveries.add(provider)) return;
    const all = [...this.components.namespaces()].flatMap(it => it.readOnce());
    for (const { object } of all) this.#redeliver(object);
  }

  /** The index of infrastructure calls this once. */
  composeWith(composer: Composer): void {
    this.#composer = composer;
  }

  /** Looks for what delivers an instance that has come or changed, or forgets one that has gone. */
  seekDelivery(instance: ObjectRef): boolean {
    return this.#deliveries.update(
      instance,
      this.#composer?.instance(instance),
    );
  }

  /** Records what the composer has worked out for an instance. Without a declaration, it is gone. */
  declareInstance(object: ObjectRef, declaration?: Declaration): void {
    this.#nextChange().redelivered.push(object);
    if (isSameJson(declaration, this.components.declarationOf(object))) return;
    this.#nextChange().declarations = true;
    this.components.set(object, declaration);
  }

  /** Asks the composer about a workload again. */
  recompose(object: ObjectRef): void {
    const workload = this.workload(object);
    if (!workload) return;
    const next = this.withDelivery(object, workload.declaration);
    if (isSameJson(next, this.components.declarationOf(object)))
      this.#nextChange().redelivered.push(object);
    else this.#redeclare(object, workload);
  }

  /** Lets the graph recognise the provider's primaries. One whose id is there already is passed over. */
  addRolloutProvider(provider: RolloutProvider): void {
    if (!this.namespaces || !this.#primaries.add(provider)) return;
    this.mirror.onSourcesChange(() => this.#primaries.review());
    for (const { object } of [...this.workloads()]) {
      const { spec } = this.#kindOf(object)!;
      const workload = this.workload(object);
      if (this.#primaries.update(object, spec.group, workload))
        this.#redeclare(object, workload!);
    }
  }

  /** The copy of a workload that its rollout controller serves from. The two are one placement. */
  primaryOf(target: ObjectRef): ObjectRef | undefined {
    return this.#primaries.primaryOf(target);
  }

  /** The reverse of `primaryOf`. */
  targetOf(primary: ObjectRef): ObjectRef | undefined {
    return this.#primaries.targetOf(primary);
  }

  /**
   * A workload's declaration, with what it inherits from the object that delivers it
   * or the instance that made it, and whether it is a primary.
   *
   * @param lastKnown - What it inherited then stands while that object is sought in vain.
   */
  withDelivery(
    object: ObjectRef,
    declaration: Declaration,
    lastKnown?: LastKnown,
  ): Declaration {
    const delivered = this.delivered(object, declaration, lastKnown);
    return this.#composer?.addTo(object, delivered, lastKnown) ?? delivered;
  }

  /** The same for a workload or an instance, without asking the composer. */
  delivered(
    object: ObjectRef,
    declaration: Declaration,
    lastKnown?: LastKnown,
  ): Declaration {
    const marked = this.#primaries.addTo(object, declaration);
    return this.#deliveries.addTo(object, marked, () => lastKnown?.(object));
  }

  /** Whether a workload may inherit from an object that cannot be found. */
  lacksDelivery(object: ObjectRef): boolean {
    return (
      this.#deliveries.isSoughtInVain(object) ||
      (this.#composer?.mayBeMade(object) ?? false)
    );
  }

  /** Whether a cluster's workloads may inherit from objects that are still being listed. */
  awaitsDeliveries(cluster: string): boolean {
    return this.#deliveries.isAwaitedIn(cluster);
  }

  /** Equal for the objects whose labels say that one object has delivered them. */
  deliveryMarkOf(labels: Record<string, string>): string | undefined {
    return this.#deliveries.markOf(labels);
  }

  /** Complete once the backend has started. */
  workloadKinds(): readonly MirroredWorkloads[] {
    return [...this.#workloadKinds.values()];
  }

  /** Calls the listener with each kind of workload, now and when one is added. */
  onWorkloadKind(listener: (kind: MirroredWorkloads) => void): void {
    this.#kindListeners.push(listener);
    for (const kind of this.workloadKinds()) listener(kind);
  }

  /** What refs say of a kind. They name its group if its name alone means another kind. */
  refKindOf({
    group,
    kind,
  }: Pick<KindSpec, 'group' | 'kind'>): WorkloadSpec['refKind'] {
    const workloads = this.#workloadKinds.get(qualifiedKind({ group, kind }));
    const namesake = this.#workloadKinds.get(kind);
    const needsGroup = workloads ?? (namesake && namesake.spec.group !== group);
    return needsGroup ? { kind, group } : { kind };
  }

  /** The ref by which the graph knows an object. Nothing if its kind is not watched. */
  refTo({ group, ...object }: Required<ObjectRef>): ObjectRef | undefined {
    const kind = this.#kinds().find(
      ({ spec }) => spec.kind === object.kind && spec.group === group,
    );
    return kind && { ...object, ...this.refKindOf(kind.spec) };
  }

  /** The API group of a workload, whether or not its ref names it. */
  groupOf(workload: ObjectRef): string | undefined {
    return this.#kindOf(workload)?.spec.group;
  }

  workload(object: ObjectRef): Workload | undefined {
    return this.#kindOf(object)?.get(
      object.cluster,
      object.namespace,
      object.name,
    );
  }

  /** Those of all clusters, of one cluster, or of one namespace. */
  *workloads(cluster?: string, namespace?: string): Iterable<IndexedWorkload> {
    if (cluster && namespace) {
      const place = { cluster, namespace, kind: '', name: '' };
      yield* this.components.namespaceOf(place)?.workloads() ?? [];
      return;
    }
    for (const it of this.components.namespaces())
      if (!cluster || it.object.cluster === cluster) yield* it.workloads();
  }

  /** The workloads in an object's namespace that name this uid among their owners, watched or not. */
  workloadsOwnedBy(owner: ObjectRef, uid: string): ObjectRef[] {
    const key = namespaceKey(owner);
    let byOwner = this.#workloadsByOwner.get(key);
    if (!byOwner) {
      byOwner = new SetMap();
      for (const { object } of this.workloads(owner.cluster, owner.namespace))
        for (const id of ownersOf(this.workload(object)))
          byOwner.add(id, object);
      this.#workloadsByOwner.set(key, byOwner);
    }
    return [...byOwner.values(uid)];
  }

  /** The state of every watch of a kind of workload. */
  sources(): SourceState[] {
    return this.workloadKinds().flatMap(kind => kind.sources());
  }

  /** The watch that covers a workload, a Namespace or an owned object. */
  sourceOf(object: ObjectRef): SourceState | undefined {
    const kind = isKind(object, 'Namespace')
      ? this.namespaces
      : (this.#kindOf(object) ?? this.#ownedKindOf(object));
    return kind?.sourceOf(object.cluster, namespaceRefOf(object).name);
  }

  /** Watches a kind that others own, such as ReplicaSets. Callers of one spec share the index. */
  watchOwned<T extends Owned>(spec: KindSpec<T>): OwnedObjects<T> {
    const index =
      this.#ownedIndexes.get(spec) ?? new OwnedObjects(this.mirror.watch(spec));
    this.#ownedIndexes.set(spec, index);
    this.#ownedKinds.add(index.mirrored);
    return index as OwnedObjects<T>;
  }

  /** The same in one cluster, until it is stopped, and without lookup by owner. */
  watchOwnedIn<T extends Owned>(
    cluster: string,
    spec: KindSpec<T>,
  ): StoppableKind<T> {
    const kind = this.mirror.watchIn(cluster, spec);
    const { stop } = kind;
    this.#ownedKinds.add(kind);
    kind.stop = () => {
      this.#ownedKinds.delete(kind);
      stop();
    };
    return kind;
  }

  /** An object of a kind that is watched as owned. */
  owned(object: ObjectRef): Owned | undefined {
    const kind = this.#ownedKindOf(object);
    return kind?.get(object.cluster, object.namespace, object.name);
  }

  /** The workload or owned object that an owner reference names, if it still exists. */
  resolveOwner(
    { cluster, namespace }: Pick<ObjectRef, 'cluster' | 'namespace'>,
    { kind, name, uid }: Controller,
  ): ObjectRef | undefined {
    // The uid tells kinds of one name apart.
    const found = this.#kinds().find(
      it =>
        it.spec.kind === kind && it.get(cluster, namespace, name)?.uid === uid,
    );
    return found && { cluster, namespace, ...this.refKindOf(found.spec), name };
  }

  #kindOf(workload: ObjectRef): MirroredWorkloads | undefined {
    return this.#workloadKinds.get(qualifiedKind(workload));
  }

  #kinds(): MirroredKind<Owned>[] {
    return [
      this.namespaces ?? [],
      ...this.workloadKinds(),
      ...this.#ownedKinds,
    ].flat();
  }

  #watchWorkloads(spec: WorkloadSpec): void {
    if (!this.namespaces) return;
    const isWatched = [this.namespaces, ...this.workloadKinds()].some(
      ({ spec: it }) =>
        it.group === spec.group &&
        (it.kind === spec.kind || it.plural === spec.plural),
    );
    if (isWatched)
      throw new ConflictError(`${kindId(spec)} is already a kind of workload`);
    const mirrored = this.mirror.watch(spec) as MirroredWorkloads;
    this.#workloadKinds.set(qualifiedKind(spec.refKind), mirrored);
    this.#follow(mirrored, spec.refKind);
    for (const listener of this.#kindListeners) listener(mirrored);
  }

  #ownedKindOf(object: ObjectRef): MirroredKind<Owned> | undefined {
    return [...this.#ownedKinds].find(
      it =>
        it.spec.kind === object.kind &&
        this.refKindOf(it.spec).group === object.group &&
        it.sourceOf(object.cluster, object.namespace),
    );
  }

  #follow(
    mirrored: MirroredKind<Declared>,
    { kind, group }: Pick<ObjectRef, 'kind' | 'group'>,
  ): void {
    mirrored.subscribe(({ cluster, before, after }) => {
      const { namespace, name } = (after ?? before)!;
      const object: ObjectRef = { cluster, namespace, kind, name };
      if (group !== undefined) object.group = group;
      if (!isDeepStrictEqual(ownersOf(before), ownersOf(after)))
        this.#workloadsByOwner.delete(namespaceKey(object));
      this.#noteChange(object);
      const workload = after as Workload | undefined;
      const isRemarked = this.#primaries.update(
        object,
        mirrored.spec.group,
        workload,
      );
      const target = this.targetOf(object);
      if (target) this.#noteChange(target);
      if (
        !isRemarked &&
        isDeepStrictEqual(before?.declaration, after?.declaration)
      )
        return;
      if (mirrored !== this.namespaces) this.#updateDelivery(object, workload);
      this.#declare(object, after?.declaration);
    });
  }

  #updateDelivery(object: ObjectRef, workload?: Workload): boolean {
    const { group } = this.#kindOf(object)!.spec;
    return this.#deliveries.update(
      object,
      workload && toProviderWorkload({ ...object, group }, workload),
    );
  }

  #redeliver(object: ObjectRef): void {
    const workload = this.workload(object);
    const hasChanged = workload
      ? this.#updateDelivery(object, workload)
      : this.seekDelivery(object);
    if (!hasChanged) return;
    if (workload) this.#redeclare(object, workload);
    this.#composer?.onRedelivered(object);
  }

  #redeclare(object: ObjectRef, workload: Workload): void {
    this.#noteChange(object).redelivered.push(object);
    this.#declare(object, workload.declaration);
  }

  #declare(object: ObjectRef, own: Declaration | undefined): void {
    this.#pending!.declarations = true;
    this.components.set(object, own && this.withDelivery(object, own));
  }

  #noteChange(object: ObjectRef) {
    const change = this.#nextChange();
    change.objects.set(objectKey(object), object);
    return change;
  }

  #nextChange() {
    if (!this.#pending) setImmediate(() => this.#notify());
    this.#pending ??= {
      objects: new Map(),
      redelivered: [],
      declarations: false,
    };
    return this.#pending;
  }

  #notify(): void {
    const { objects, ...rest } = this.#pending!;
    this.#pending = undefined;
    const entityRefs = this.components.takeChangedRefs();
    this.#changes.emit({
      objects: [...objects.values()],
      entityRefs,
      ...rest,
    });
  }
}
