import { coreServices } from '@backstage/backend-plugin-api';
import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  Emitter,
  isSameJson,
  namedComponent,
  namespaceKey,
  objectKey,
  type Declaration,
  type Workload,
} from '@capstan-gitops/core';
import {
  readCapstanConfig,
  type CapstanConfig,
} from '../config/readCapstanConfig';
import type { GraphService } from '../graph/GraphService';
import { graphServiceRef } from '../graph/service';
import type { LastKnown, MirroredWorkloads } from '../graph/types';
import {
  infrastructureIndexServiceRef,
  type InfrastructureIndexService,
} from '../infrastructure/InfrastructureIndexService';
import type {
  Composed,
  ComposedObject,
  InstanceKind,
} from '../infrastructure/types';
import { mirrorServiceRef } from '../mirror/service';
import type { MirroredKind, MirrorService } from '../mirror/types';
import { rootServiceRef } from '../rootServiceRef';
import { CompositionFunctions } from './CompositionFunctions';
import { Declarations, type DeclarationsOptions } from './Declarations';
import { Lineage, marksOf } from './Lineage';

/** How long after its workloads a cluster that has come back may take to show its instances. */
const RECONNECT_MS = 10_000;

/**
 * A kind of instance has begun or ceased to be watched in a cluster.
 *
 * @public
 */
export type InstanceKindListener = (
  change: 'add' | 'remove',
  kind: MirroredKind<ComposedObject>,
  cluster: string,
) => void;

interface Followed {
  defined: InstanceKind;
  /** Its definition, as the instances' declarations were last made from it. */
  definition: unknown;
  unsubscribe(): void;
}

const refOf = (
  { cluster, group, kind }: InstanceKind,
  { namespace, name }: ComposedObject,
): Required<ObjectRef> => ({ cluster, namespace, kind, group, name });

/** All of an instance but its status. */
const lastingPartOf = (it?: ComposedObject) =>
  it && [it.uid, it.makers, it.instance];

/**
 * Puts instances in the graph's index of components, and links workloads to the
 * instances that made them. There is one per backend process.
 *
 * @public
 */
export class InstanceLinks {
  readonly #options: DeclarationsOptions;
  readonly #lineage: Lineage;
  readonly #followed = new Map<MirroredKind<ComposedObject>, Followed>();
  readonly #kindChanges = new Emitter<Parameters<InstanceKindListener>>();
  /** By `objectKey`: the objects to declare again, with all that is above and below them. */
  readonly #dirty = new Map<string, ObjectRef>();

  constructor(
    mirror: MirrorService,
    private readonly graph: GraphService,
    private readonly infrastructure: InfrastructureIndexService,
    private readonly config: CapstanConfig,
  ) {
    const lineage = new Lineage(infrastructure);
    this.#lineage = lineage;
    const functions = new CompositionFunctions(mirror, (cluster, name) =>
      this.#markUsersDirty(cluster, name),
    );
    this.#options = { config, functions, graph, infrastructure, lineage };
    if (!infrastructure.isEnabled) return;
    graph.composeWith({
      instance: object => this.#asDelivered(object),
      addTo: (object, own, lastKnown) =>
        new Declarations(this.#options, lastKnown).ofWorkload(object, own),
      onRedelivered: object => {
        if (this.#instanceAt(object)) this.#markDirty(object);
      },
      mayBeMade: object => lineage.workloads.get(object) !== undefined,
    });
    graph.onWorkloadKind(kind => this.#followWorkloads(kind));
    graph.namespaces?.subscribe(({ cluster, before, after }) => {
      if (isSameJson(before?.declaration, after?.declaration)) return;
      const { name: namespace } = (after ?? before)!;
      const key = namespaceKey({ cluster, namespace, kind: '', name: '' });
      for (const marked of [lineage.workloads, lineage.instances])
        for (const { object } of marked.under([key])) this.#markDirty(object);
    });
    infrastructure.onChange(({ clusters }) => {
      if (clusters.length > 0) this.#followKinds();
    });
    this.#followKinds();
  }

  get isEnabled(): boolean {
    return this.infrastructure.isEnabled;
  }

  /**
   * Calls the listener for each kind of instance that is no kind of workload, now and
   * when they change. Returns the function that unsubscribes.
   */
  onKind(listener: InstanceKindListener): () => void {
    const forInstances: InstanceKindListener = (change, kind, cluster) => {
      const { group, kind: name } = kind.spec;
      const sample = { cluster, group, kind: name, namespace: '', name: '' };
      if (!this.graph.refTo(sample)) listener(change, kind, cluster);
    };
    for (const [kind, { defined }] of this.#followed)
      forInstances('add', kind, defined.cluster);
    return this.#kindChanges.subscribe(forInstances);
  }

  /** What entities are made from. Nothing for a composite that has a claim. */
  declarationOf(
    instance: Composed,
    lastKnown?: LastKnown,
  ): Declaration | undefined {
    return new Declarations(this.#options, lastKnown).ofInstance(instance);
  }

  /** Whether it is known that an object's cluster no longer defines its kind. */
  isUndefined({ cluster, group = '', kind }: ObjectRef): boolean {
    return (
      this.infrastructure.knowsInstanceKinds(cluster) &&
      !this.infrastructure.instanceKindOf({ cluster, group, kind })
    );
  }

  /** Whether a cluster's definitions or instances are about to be known. */
  isListing(cluster: string): boolean {
    const { graph, infrastructure } = this;
    if (!infrastructure.isEnabled) return false;
    const kinds = infrastructure.instanceKinds(cluster).map(it => it.mirrored);
    const sources = [...infrastructure.definitions().values(), ...kinds]
      .flatMap(it => it.sources())
      .filter(it => it.cluster === cluster);
    const isJustBack = () =>
      graph
        .sources()
        .some(
          it =>
            it.cluster === cluster &&
            it.state === 'live' &&
            Date.now() - Date.parse(it.since) < RECONNECT_MS,
        );
    return (
      infrastructure.isFindingKinds(cluster) ||
      kinds.some(it => !this.#followed.has(it)) ||
      this.#options.functions.isListing(cluster) ||
      sources.some(it => it.connecting) ||
      (sources.some(it => !it.listed && it.state === 'stale') && isJustBack())
    );
  }

  /** Whether an object is, or may be made by, an instance, and the rest of its family is being listed. */
  isAwaiting(object: ObjectRef): boolean {
    const isMarked =
      this.#lineage.workloads.get(object) ?? this.#instanceAt(object);
    return isMarked !== undefined && this.isListing(object.cluster);
  }

  /** Takes a ref as the graph writes it. */
  #instanceAt(object: ObjectRef): Composed | undefined {
    if (this.#lineage.instances.isEmpty) return undefined;
    const group = object.group ?? this.graph.groupOf(object) ?? '';
    const ref = { ...object, group };
    return this.#lineage.instances.get(ref) && this.infrastructure.get(ref);
  }

  #partAt(object: ObjectRef): Composed | undefined {
    return (
      this.#instanceAt(object) ??
      (this.#lineage.workloads.get(object) &&
        this.infrastructure.workload(object))
    );
  }

  #asDelivered(object: ObjectRef) {
    const instance = this.#instanceAt(object);
    if (!instance) return undefined;
    const { labels, annotations } = instance.found.instance!.declaration;
    const { uid } = instance.found;
    const status = { images: [] };
    return { ...instance.object, uid, labels, annotations, status };
  }

  #followWorkloads(kind: MirroredWorkloads): void {
    const { workloads } = this.#lineage;
    const entryOf = (object: ObjectRef, workload: Workload) => {
      const marks = this.infrastructure.makersOf(workload).map(it => it.uid);
      if (marks.length === 0) return undefined;
      const { declaration, createdAt } = workload;
      const named = namedComponent(object, declaration, this.config.workloads);
      return { object, createdAt, marks, named };
    };
    kind.subscribe(({ cluster, before, after }) => {
      const { namespace, name } = (after ?? before)!;
      const object = { cluster, namespace, ...kind.spec.refKind, name };
      const was = workloads.get(object);
      const entry = after && entryOf(object, after);
      if (!was && !entry) return;
      const isSame =
        isSameJson(was, entry) &&
        isSameJson(before?.declaration, after?.declaration);
      if (isSame) return;
      workloads.set(object, entry);
      this.#markDirty(object);
      this.#markMakersDirty(cluster, was?.marks);
    });
  }

  #followKinds(): void {
    const { infrastructure } = this;
    const watched = new Map(
      infrastructure.instanceKinds().map(it => [it.mirrored, it.defined]),
    );
    for (const [kind, { defined, unsubscribe }] of this.#followed) {
      if (watched.has(kind)) continue;
      unsubscribe();
      this.#followed.delete(kind);
      this.#kindChanges.emit('remove', kind, defined.cluster);
    }
    for (const [kind, defined] of watched) {
      const { cluster, provider } = defined;
      const definition = {
        ...infrastructure
          .definitions()
          .get(provider)
          ?.get(cluster, '', defined.definition),
        verdict: undefined,
      };
      const followed = this.#followed.get(kind);
      if (!followed) {
        if (this.config.workloads.terasky.enabled)
          this.#options.functions.follow(provider);
        const unsubscribe = kind.subscribe(({ before, after }) =>
          this.#onInstance(defined, before, after),
        );
        this.#followed.set(kind, { defined, definition, unsubscribe });
        this.#kindChanges.emit('add', kind, cluster);
      } else if (!isSameJson(followed.definition, definition)) {
        followed.definition = definition;
        for (const { object } of kind.entries(cluster))
          this.#markDirty(refOf(defined, object));
      }
    }
  }

  #onInstance(
    defined: InstanceKind,
    before?: ComposedObject,
    after?: ComposedObject,
  ): void {
    if (isSameJson(lastingPartOf(before), lastingPartOf(after))) return;
    const object = refOf(defined, (after ?? before)!);
    this.#lineage.instances.set(
      object,
      after && { object, marks: marksOf({ object, found: after }) },
    );
    if (!this.graph.refTo(object)) this.graph.seekDelivery(object);
    this.#markDirty(object);
    if (!before) return;
    const was = { object, found: before };
    this.#markMakersDirty(object.cluster, marksOf(was));
    const { workloads, instances } = this.#lineage.claimantsOf(was);
    for (const it of [...workloads, ...instances]) this.#markDirty(it.object);
  }

  #markUsersDirty(cluster: string, composition: string): void {
    for (const [kind, { defined }] of this.#followed)
      for (const { object } of kind.entries(cluster))
        if (object.instance?.composition === composition)
          this.#markDirty(refOf(defined, object));
  }

  #markMakersDirty(cluster: string, uids: string[] = []): void {
    for (const uid of uids) {
      const maker = this.infrastructure.instanceWithUid(cluster, uid);
      if (maker) this.#markDirty(maker);
    }
  }

  #markDirty(object: ObjectRef): void {
    // Before the graph tells its listeners, and after a whole slice of a list.
    if (this.#dirty.size === 0) queueMicrotask(() => this.#declareDirty());
    this.#dirty.set(objectKey(object), object);
  }

  #declareDirty(): void {
    const { graph, infrastructure } = this;
    const due = new Map(this.#dirty);
    this.#dirty.clear();
    const roots = new Map<string, Composed>();
    for (const object of due.values()) {
      const part = this.#partAt(object);
      const root = part && (infrastructure.ancestorsOf(part).at(-1) ?? part);
      if (root?.found.instance) roots.set(root.found.uid, root);
    }
    for (const root of roots.values())
      for (const it of this.#lineage.withNested(root)) {
        const { workloads, instances } = this.#lineage.claimantsOf(it);
        for (const { object } of [it, ...workloads, ...instances])
          due.set(objectKey(object), object);
      }
    for (const object of due.values()) {
      const { group = graph.groupOf(object) ?? '' } = object;
      const workload = graph.refTo({ ...object, group });
      const instance = this.#instanceAt(object);
      if (workload) graph.recompose(workload);
      else
        graph.declareInstance(object, instance && this.declarationOf(instance));
    }
  }
}

/**
 * Any plugin that asks for it makes the graph know instances.
 *
 * @public
 */
export const instanceLinksServiceRef = rootServiceRef(
  'capstan.instance-links',
  {
    deps: {
      config: coreServices.rootConfig,
      graph: graphServiceRef,
      infrastructure: infrastructureIndexServiceRef,
      mirror: mirrorServiceRef,
    },
    factory: ({ config, graph, infrastructure, mirror }) =>
      new InstanceLinks(
        mirror,
        graph,
        infrastructure,
        readCapstanConfig(config),
      ),
  },
);
