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
import { PendingDeletions } from '../removal/PendingDeletions';
import type { Bearing } from '../removal/ClusterLosses';
import type { Removal } from '../removal/loadRemoval';
import type { StoredMap } from '../store/StoredMap';
import type { KnownObject } from '../store/tables';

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

const hasAnnotations = (declaration: Declaration | undefined) =>
  Object.keys(declaration?.annotations ?? {}).length > 0;

export interface KnownObjectsOptions {
  mirror: MirrorService;
  kinds: MirroredKind<Declared>[];
  stored: StoredMap<KnownObject>;
  index: ComponentIndex;
  config: CapstanConfig;
  removal: Removal;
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

  readonly #pendingDeletions: PendingDeletions<Declared>;

  constructor(private readonly options: KnownObjectsOptions) {
    this.#pendingDeletions = new PendingDeletions({
      mirror: options.mirror,
      losses: options.removal.open('objects', {
        bearingsIn: cluster => this.#bearingsIn(cluster),
        onDue: () => this.#pendingDeletions.check(),
      }),
      counts: (found, object) => this.#isWhole(object, found?.declaration),
      isNeeded: object => this.#isNeeded(object),
      onConfirmed: object =>
        this.#accept(object, this.#mirrored(object)?.declaration),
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
    this.#pendingDeletions.stop();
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
        this.#pendingDeletions.forget(object);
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
        const isEdit =
          after &&
          before?.uid === after.uid &&
          !this.#pendingDeletions.has(object);
        if (isEdit) this.#accept(object, after.declaration);
        else this.#compare(kind, object, after?.declaration, !isReplaying);
      },
    );
    isReplaying = false;
    this.#stops.push(unsubscribe);
  }

  #counts(declaration: Declaration | undefined): declaration is Declaration {
    const { workloads } = this.options.config;
    return declaration !== undefined && concernsCatalog(declaration, workloads);
  }

  /** Tools often create a Namespace bare, and annotate it a moment later. */
  #isWhole(object: ObjectRef, declaration: Declaration | undefined): boolean {
    if (!this.#counts(declaration)) return false;
    if (object.kind !== 'Namespace' || hasAnnotations(declaration)) return true;
    const known = this.options.stored.values.get(objectKey(object));
    return !hasAnnotations(known?.declaration);
  }

  #mirrored({ cluster, namespace, kind, name }: ObjectRef) {
    return this.options.kinds
      .find(({ spec }) => spec.kind === kind)
      ?.get(cluster, namespace, name);
  }

  *#bearingsIn(cluster: string): Iterable<Bearing> {
    const { stored, index } = this.options;
    for (const [key, { object }] of stored.values) {
      const claim = object.cluster === cluster && index.claimBy(object);
      if (claim) yield { key, entityRef: claim.entityRef, role: 'workload' };
    }
  }

  /** A Namespace goes last, or the workloads that are kept would change owner. */
  #isNeeded({ cluster, kind, name }: ObjectRef): boolean {
    if (kind !== 'Namespace') return false;
    const isMissing = !this.#mirrored({ cluster, namespace: '', kind, name });
    for (const { object } of this.options.stored.values.values()) {
      const isInside = object.namespace === name && object.cluster === cluster;
      if (isInside && (isMissing || this.#pendingDeletions.has(object)))
        return true;
    }
    return false;
  }

  /** Takes an object that has come or gone, as opposed to an edit of one. */
  #compare(
    kind: MirroredKind<Declared>,
    object: ObjectRef,
    declaration: Declaration | undefined,
    isNew = false,
  ): void {
    const key = objectKey(object);
    const wouldForget =
      !this.#isWhole(object, declaration) &&
      this.options.stored.values.has(key) &&
      // Otherwise the configuration has dropped its namespace.
      sourceOf(kind, object) !== undefined;
    if (!wouldForget) {
      this.#accept(object, declaration, isNew);
      return;
    }
    this.#held.get(object.cluster)?.changes.delete(key);
    this.#pendingDeletions.doubt(
      kind.spec,
      object,
      () => sourceOf(kind, object)?.state === 'not-installed',
    );
  }

  // Without the wait, entities would be written once before their Namespace's
  // owner is known, and again after.
  #accept(
    object: ObjectRef,
    declaration: Declaration | undefined,
    isNew = false,
  ): void {
    if (this.#counts(declaration)) this.#pendingDeletions.find(object, isNew);
    else this.#pendingDeletions.forget(object);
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
    const { stored, index, onChange, removal } = this.options;
    const key = objectKey(object);
    const previous = stored.values.get(key)?.declaration;
    // Comparing the contents is costly, and mostly the very same object is held.
    if (previous === declaration) return;
    let known: KnownObject | undefined;
    if (this.#counts(declaration)) {
      const own = declaration.createdAt;
      const createdAt = removal.seniority.of(key, own, previous?.createdAt);
      known = {
        object,
        declaration:
          createdAt === own ? declaration : { ...declaration, createdAt },
      };
    } else if (previous) {
      removal.seniority.bury(key, previous.createdAt);
    }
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
    this.#pendingDeletions.check();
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
