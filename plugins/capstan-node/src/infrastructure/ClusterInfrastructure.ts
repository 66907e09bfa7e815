import {
  isCurrent,
  type ObjectRef,
  type SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  byKeys,
  kindId,
  qualifiedKind,
  type KubeObject,
} from '@capstan-gitops/core';
import type {
  CompositionProvider,
  DefinedKind,
  GroupKind,
} from '../extensions/compositionProviders';
import type { GraphService } from '../graph/GraphService';
import type { MirroredKind, MirrorService } from '../mirror/types';
import type { Projections } from './projections';
import { isSameKind, isSecret, partKindsOf } from './references';
import { ServedKinds } from './ServedKinds';
import type {
  Composed,
  ComposedKind,
  ComposedObject,
  DeclaredDefinition,
  InstanceKind,
} from './types';
import { WatchedKind } from './WatchedKind';

/** Each kind costs a connection, and tenants can name any. */
const MAX_PART_KINDS = 300;
const GATHER_MS = 50;

export interface ClusterInfrastructureOptions {
  name: string;
  mirror: MirrorService;
  graph: GraphService;
  projections: Projections;
  definitions: ReadonlyMap<
    CompositionProvider,
    MirroredKind<DeclaredDefinition>
  >;
  wantsParts(): boolean;
  onObject(before?: Composed, after?: Composed): void;
  onKinds(): void;
}

interface Wanted {
  /** Changes when the watch has to be replaced. */
  signature: string;
  defined?: InstanceKind;
  open(): WatchedKind<KubeObject>;
}

/** Watches the kinds that one cluster's definitions add, and those that their instances refer to. */
export class ClusterInfrastructure {
  readonly #served: ServedKinds;
  /** Like the next two, by qualified kind. */
  readonly #watches = new Map<
    string,
    Wanted & { watched: WatchedKind<KubeObject> }
  >();
  /** In the order of their first use. */
  readonly #referenced = new Map<
    string,
    { sought: GroupKind & { version?: string }; count: number }
  >();
  /** The defined kinds of which discovery has yet to tell. */
  #undecided = new Set<string>();
  readonly #instancesByUid = new Map<string, Required<ObjectRef>>();
  /** Whether it has not even failed to. */
  #isAsking = false;
  #pending?: NodeJS.Timeout;
  #retry?: NodeJS.Timeout;
  #isStopped = false;

  constructor(private readonly options: ClusterInfrastructureOptions) {
    this.#served = new ServedKinds(options.mirror, options.name, retryMs => {
      this.review();
      if (retryMs === undefined || this.#isStopped) return;
      clearTimeout(this.#retry);
      this.#retry = setTimeout(() => this.review(), retryMs).unref();
    });
  }

  /** Has the watches adjusted soon. */
  review(): void {
    if (this.#isStopped) return;
    this.#pending ??= setTimeout(() => this.#adjust(), GATHER_MS).unref();
  }

  onCrd(group: string): void {
    if (this.#served.outdate(group)) this.review();
  }

  stop(): void {
    this.#isStopped = true;
    clearTimeout(this.#pending);
    clearTimeout(this.#retry);
    for (const { watched } of this.#watches.values()) watched.stop();
  }

  instanceKinds(): {
    defined: InstanceKind;
    mirrored: MirroredKind<ComposedObject>;
  }[] {
    return [...this.#watches.values()].flatMap(({ defined, watched }) =>
      defined
        ? {
            defined,
            mirrored: watched.mirrored as MirroredKind<ComposedObject>,
          }
        : [],
    );
  }

  definedKind(kind: GroupKind): InstanceKind | undefined {
    return this.#watches.get(qualifiedKind(kind))?.defined;
  }

  /** Whether `instanceKinds` is complete. */
  knowsInstanceKinds(): boolean {
    const { definitions, name } = this.options;
    const sources = [...definitions.values()].map(it => it.sourceOf(name, ''));
    return (
      !this.#pending &&
      this.#undecided.size === 0 &&
      sources.every(it => it && isCurrent(it))
    );
  }

  isFindingKinds(): boolean {
    const { definitions, name } = this.options;
    const hasAny = [...definitions.values()].some(
      it => [...it.namespaces(name)].length > 0,
    );
    return hasAny && (this.#pending !== undefined || this.#isAsking);
  }

  /** The kind's objects, or why they are not watched. Nothing if the cluster has no such kind. */
  kind(kind: GroupKind): ComposedKind | { unread: string } | undefined {
    const key = qualifiedKind(kind);
    const watch = this.#watches.get(key);
    if (watch) return watch.watched;
    const { sought } = this.#referenced.get(key) ?? {};
    if (sought && !this.#partKinds().includes(sought))
      return { unread: `More than ${MAX_PART_KINDS} kinds are in use` };
    const lookup = sought && this.#served.lookUp(sought);
    if (!lookup || lookup.served) return { unread: 'It is about to be read' };
    return lookup.failure ? { unread: lookup.failure } : undefined;
  }

  instanceWithUid(uid: string): Required<ObjectRef> | undefined {
    return this.#instancesByUid.get(uid);
  }

  sources(): SourceState[] {
    return [...this.#watches.values()]
      .flatMap(it => it.watched.mirrored.sources())
      .filter(it => it.cluster === this.options.name);
  }

  #adjust(): void {
    this.#pending = undefined;
    const { mirror, name } = this.options;
    // The mirror has dropped the cluster, and is about to say so.
    if (!mirror.clusters().some(it => it.name === name)) return;
    const sought = new Set<string>();
    const wanted = this.#wantedInstances(sought);
    for (const kind of this.#partKinds()) {
      const key = qualifiedKind(kind);
      sought.add(key);
      const part = wanted.has(key) ? undefined : this.#wantedPart(kind);
      if (part) wanted.set(key, part);
    }
    this.#served.retain(sought);

    for (const [key, { signature, watched }] of this.#watches) {
      if (wanted.get(key)?.signature === signature) continue;
      this.#watches.delete(key);
      watched.stop();
    }
    for (const [key, it] of wanted) {
      if (this.#watches.has(key)) continue;
      const watched = it.open();
      this.#watches.set(key, { ...it, watched });
      watched.start((before, after) =>
        this.#onObject(watched.mirrored.spec, before, after),
      );
    }
    this.options.onKinds();
  }

  #partKinds() {
    if (!this.options.wantsParts()) return [];
    return Array.from(this.#referenced.values(), it => it.sought).slice(
      0,
      MAX_PART_KINDS,
    );
  }

  #wantedInstances(sought: Set<string>): Map<string, Wanted> {
    const { definitions, mirror, name: cluster, projections } = this.options;
    const wanted = new Map<string, Wanted>();
    this.#undecided = new Set();
    this.#isAsking = false;
    for (const [provider, kind] of definitions) {
      const all = Array.from(kind.entries(cluster), it => it.object);
      // Of two definitions of one kind, the controller serves the older.
      for (const it of all.sort(byKeys(it => [it.createdAt, it.name])))
        for (const own of it.kinds) {
          const key = qualifiedKind(own);
          sought.add(key);
          const plural = wanted.has(key) ? undefined : this.#pluralOf(own);
          if (!plural) continue;
          const definition = it.name;
          const defined = { ...own, cluster, plural, provider, definition };
          const open = () => {
            const spec = projections.instanceSpec(defined);
            return this.#watched(mirror.watchIn(cluster, spec));
          };
          const signature = JSON.stringify([own, plural, definition]);
          wanted.set(key, { signature, defined, open });
        }
    }
    return wanted;
  }

  #pluralOf(kind: DefinedKind): string | undefined {
    if (kind.plural) return kind.plural;
    const { mirror, name } = this.options;
    const lookup = this.#served.lookUp({ ...kind, version: kind.versions[0] });
    if (!lookup) this.#isAsking = true;
    if (!lookup || lookup.failure) this.#undecided.add(qualifiedKind(kind));
    if (!lookup?.served || !kind.group.includes('.')) return undefined;
    const crd = mirror.crds().get(name, '', kindId(lookup.served));
    const isAnothers = Object.entries(kind.crdLabels ?? {}).some(
      ([key, value]) => crd && crd.labels[key] !== value,
    );
    return isAnothers ? undefined : lookup.served.plural;
  }

  #wantedPart(kind: GroupKind & { version?: string }): Wanted | undefined {
    const { graph, mirror, name, projections } = this.options;
    const workloads = graph
      .workloadKinds()
      .find(it => isSameKind(it.spec, kind));
    if (workloads) {
      const open = () =>
        new WatchedKind(name, workloads, it =>
          projections.ofWorkload(workloads.spec, it),
        ) as unknown as WatchedKind<KubeObject>;
      return { signature: 'workloads', open };
    }
    const served = this.#served.lookUp(kind)?.served;
    if (!served) return undefined;
    const open = () =>
      this.#watched(mirror.watchIn(name, projections.partSpec(served)));
    return { signature: JSON.stringify(served), open };
  }

  #watched(mirrored: MirroredKind<ComposedObject>) {
    return new WatchedKind(
      this.options.name,
      mirrored,
      it => it,
    ) as unknown as WatchedKind<KubeObject>;
  }

  #onObject(
    { group, kind }: GroupKind,
    before?: ComposedObject,
    after?: ComposedObject,
  ): void {
    const { namespace, name } = (after ?? before)!;
    const object = { cluster: this.options.name, group, kind, namespace, name };
    if (before?.instance) this.#instancesByUid.delete(before.uid);
    if (after?.instance) this.#instancesByUid.set(after.uid, object);
    if (after) this.#countReferences(after, 1);
    if (before) this.#countReferences(before, -1);
    this.options.onObject(
      before && { object, found: before },
      after && { object, found: after },
    );
  }

  #countReferences(found: ComposedObject, step: 1 | -1): void {
    for (const sought of partKindsOf(found)) {
      if (isSecret(sought)) continue;
      const key = qualifiedKind(sought);
      const entry = this.#referenced.get(key) ?? { sought, count: 0 };
      entry.count += step;
      if (entry.count > 0) this.#referenced.set(key, entry);
      else this.#referenced.delete(key);
      if (entry.count === Math.max(step, 0)) this.review();
    }
  }
}
