import {
  isCurrent,
  type ObjectRef,
  type SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  CapstanConfig,
  MirroredKind,
  MirrorService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  concernsCatalog,
  objectKey,
  type ComponentIndex,
  type Declaration,
  type Declared,
} from '@capstan-gitops/core';
import type { StoredMap } from '../store/StoredMap';
import type { KnownObject } from '../store/tables';
import { Absences } from '../writer/Absences';

const TICK_MS = 1_000;
/** How long a cluster's first objects wait for other kinds whose lists make no progress. */
const MAX_HOLD_MS = 10_000;

const sourceKey = ({ cluster, kind, namespace }: SourceState) =>
  `${cluster}/${kind}/${namespace ?? ''}`;

function sourceOf(
  kind: MirroredKind<Declared>,
  object: ObjectRef,
): SourceState | undefined {
  return kind.sourceOf(
    object.cluster,
    object.kind === 'Namespace' ? object.name : object.namespace,
  );
}

export interface KnownObjectsOptions {
  mirror: MirrorService;
  kinds: MirroredKind<Declared>[];
  stored: StoredMap<KnownObject>;
  index: ComponentIndex;
  config: CapstanConfig;
  onChange(): void;
}

/**
 * Feeds the index with the mirror's objects where the mirror is current, and
 * with the stored ones everywhere else.
 */
export class KnownObjects {
  readonly #stops: (() => void)[] = [];
  /** Changes of clusters that are still being read for the first time. */
  readonly #held = new Map<
    string,
    { since: number; listed?: number; changes: Map<string, () => void> }
  >();
  readonly #released = new Set<string>();
  /** For each current source, how many ticks it has been so. */
  readonly #currentTicks = new Map<string, number>();

  readonly #absences: Absences<Declared>;

  constructor(private readonly options: KnownObjectsOptions) {
    this.#absences = new Absences({
      mirror: options.mirror,
      counts: found => this.#counts(found?.declaration),
      onConfirmed: object => this.#accept(object, undefined),
    });
  }

  start(): void {
    const { mirror, kinds } = this.options;
    this.#restore();
    for (const kind of kinds) this.#follow(kind);
    const timer = setInterval(() => this.#tick(), TICK_MS);
    this.#stops.push(
      () => clearInterval(timer),
      mirror.onSourcesChange(() => this.#onSourcesChange()),
    );
    this.#onSourcesChange();
  }

  stop(): void {
    for (const stop of this.#stops) stop();
    this.#absences.stop();
  }

  /** Whether the cluster has objects that the index has yet to get. */
  isHolding(cluster: string): boolean {
    return this.#held.has(cluster);
  }

  #restore(): void {
    const { stored, index, kinds, config } = this.options;
    const watched = new Set(kinds.map(kind => kind.spec.kind));
    for (const [key, { object, declaration }] of stored.values) {
      if (
        watched.has(object.kind) &&
        !config.retiredClusters.includes(object.cluster)
      ) {
        index.set(object, declaration);
      } else {
        stored.set(key, undefined);
      }
    }
  }

  #follow(kind: MirroredKind<Declared>): void {
    let isReplaying = true;
    const unsubscribe = kind.subscribe(
      ({ cluster, before, after, forgotten }) => {
        const { namespace, name } = (after ?? before)!;
        const object = { cluster, namespace, kind: kind.spec.kind, name };
        if (forgotten) return;
        // What a stale mirror holds may be older than what the last writer stored.
        if (isReplaying && sourceOf(kind, object)?.state !== 'live') return;
        if (isReplaying) this.#compare(kind, object, after?.declaration);
        else this.#accept(object, after?.declaration);
      },
    );
    isReplaying = false;
    this.#stops.push(unsubscribe);
  }

  #counts(declaration: Declaration | undefined): declaration is Declaration {
    const { workloads } = this.options.config;
    return declaration !== undefined && concernsCatalog(declaration, workloads);
  }

  /** Takes what the mirror holds, as opposed to a change that it has just heard of. */
  #compare(
    kind: MirroredKind<Declared>,
    object: ObjectRef,
    declaration: Declaration | undefined,
  ): void {
    const wouldForget =
      !this.#counts(declaration) &&
      this.options.stored.values.has(objectKey(object)) &&
      sourceOf(kind, object)?.state === 'live';
    if (wouldForget) this.#absences.doubt(kind.spec, object);
    else this.#accept(object, declaration);
  }

  // Without the wait, entities would be written once before their Namespace's
  // owner is known, and again after.
  #accept(object: ObjectRef, declaration: Declaration | undefined): void {
    this.#absences.drop(object);
    if (this.#released.has(object.cluster)) {
      this.#set(object, declaration);
      return;
    }
    const held = this.#held.get(object.cluster) ?? {
      since: performance.now(),
      changes: new Map(),
    };
    held.changes.set(objectKey(object), () => this.#set(object, declaration));
    this.#held.set(object.cluster, held);
  }

  #set(object: ObjectRef, declaration: Declaration | undefined): void {
    const { stored, index, onChange } = this.options;
    const known = this.#counts(declaration)
      ? { object, declaration }
      : undefined;
    const key = objectKey(object);
    // Comparing the contents is costly, and mostly the very same object is held.
    if (stored.values.get(key)?.declaration === known?.declaration) return;
    if (!stored.set(key, known)) return;
    index.set(object, known?.declaration);
    onChange();
  }

  #sources(): SourceState[] {
    return this.options.kinds.flatMap(kind => kind.sources());
  }

  #onSourcesChange(): void {
    const sources = this.#sources();
    const current = new Set(sources.filter(isCurrent).map(sourceKey));
    for (const key of this.#currentTicks.keys()) {
      if (!current.has(key)) this.#currentTicks.delete(key);
    }
    for (const key of current)
      this.#currentTicks.set(key, this.#currentTicks.get(key) ?? 0);
    this.#release(sources);
  }

  #release(sources: SourceState[]): void {
    const connecting = new Set(
      sources.filter(source => source.connecting).map(source => source.cluster),
    );
    for (const { cluster } of sources) {
      const held = this.#held.get(cluster);
      const isOverdue = held && performance.now() - held.since > MAX_HOLD_MS;
      if (connecting.has(cluster) && !isOverdue) continue;
      this.#released.add(cluster);
      this.#held.delete(cluster);
      for (const apply of held?.changes.values() ?? []) apply();
    }
  }

  // Ten thousand Services are listed long before as many Deployments, which name the owners.
  #holdWhileListing(): void {
    const { mirror, kinds } = this.options;
    const tallies = mirror
      .tallies()
      .filter(({ group, kind }) =>
        kinds.some(({ spec }) => spec.group === group && spec.kind === kind),
      );
    for (const [cluster, held] of this.#held) {
      const listed = tallies
        .filter(tally => tally.cluster === cluster)
        .reduce((sum, tally) => sum + tally.listed, 0);
      if (listed > (held.listed ?? listed)) held.since = performance.now();
      held.listed = listed;
    }
  }

  // A resumed watch is live before it has replayed what it missed, so absence
  // counts only from a source's second tick.
  #tick(): void {
    this.#absences.check();
    if (this.#held.size > 0) {
      this.#holdWhileListing();
      this.#release(this.#sources());
    }
    const dueKinds = new Set<MirroredKind<Declared>>();
    for (const kind of this.options.kinds) {
      for (const key of kind.sources().map(sourceKey)) {
        const ticks = this.#currentTicks.get(key);
        if (ticks !== undefined) this.#currentTicks.set(key, ticks + 1);
        if (ticks === 1) dueKinds.add(kind);
      }
    }
    for (const kind of dueKinds) this.#reconcile(kind);
  }

  /** Makes what is known equal to the mirror, wherever the mirror has settled. */
  #reconcile(kind: MirroredKind<Declared>): void {
    const hasSettled = (source: SourceState) =>
      (this.#currentTicks.get(sourceKey(source)) ?? 0) >= 2;
    const sourcesByCluster = Map.groupBy(
      kind.sources(),
      source => source.cluster,
    );
    const isCertain = (object: ObjectRef) => {
      const source = sourceOf(kind, object);
      // Without a source, the namespace is no longer watched, or the cluster is not configured.
      return source
        ? hasSettled(source)
        : sourcesByCluster.get(object.cluster)?.every(hasSettled);
    };
    for (const { object } of [...this.options.stored.values.values()]) {
      if (object.kind !== kind.spec.kind || !isCertain(object)) continue;
      if (!kind.get(object.cluster, object.namespace, object.name))
        this.#compare(kind, object, undefined);
    }
    for (const {
      cluster,
      object: { namespace, name, declaration },
    } of kind.entries()) {
      const object = { cluster, namespace, kind: kind.spec.kind, name };
      if (isCertain(object)) this.#compare(kind, object, declaration);
    }
  }
}
