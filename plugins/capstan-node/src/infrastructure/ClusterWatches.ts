import {
  isCurrent,
  type SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { GroupKind } from '../extensions/compositionProviders';
import type { GraphService } from '../graph/GraphService';
import { InstanceWatches, type Definitions } from './InstanceWatches';
import { PartWatches } from './PartWatches';
import type { TreeSources } from './partsOf';
import { ServedKinds } from './ServedKinds';
import type { WatchContext } from './WatchContext';

const GATHER_MS = 50;

export interface ClusterWatchesOptions extends Omit<WatchContext, 'served'> {
  graph: GraphService;
  definitions: Definitions;
  wantsParts(): boolean;
  /** A definition has changed, or what is known of a kind. */
  onKinds(): void;
}

/** Keeps one cluster's watches in step with its definitions, and with what their instances refer to. */
export class ClusterWatches {
  readonly instances: InstanceWatches;
  readonly #parts: PartWatches;
  readonly #served: ServedKinds;
  #hasNewDefinitions = true;
  #discoveryRevision = 0;
  #sourceStates = '';
  #pending?: NodeJS.Timeout;
  #isStopped = false;

  constructor(private readonly options: ClusterWatchesOptions) {
    const { cluster, definitions, graph, mirror, projections } = options;
    const review = () => this.review();
    const served = new ServedKinds(mirror, cluster, review);
    const onObject: WatchContext['onObject'] = (before, after) => {
      // In this order, a reference that stays is never counted as gone.
      const added = after && this.#parts.count(after.found, 1);
      const removed = before && this.#parts.count(before.found, -1);
      if (added || removed) review();
      options.onObject(before, after);
    };
    const context = { cluster, mirror, served, projections, onObject };
    this.#served = served;
    this.instances = new InstanceWatches(context, definitions);
    this.#parts = new PartWatches(context, graph, review);
    review();
  }

  /** Has the watches adjusted soon. */
  review(): void {
    if (this.#isStopped) return;
    this.#pending ??= setTimeout(() => this.#adjust(), GATHER_MS).unref();
  }

  onDefinition(): void {
    this.#hasNewDefinitions = true;
    this.review();
  }

  onCrd(group: string): void {
    if (this.#served.noteCrd(group)) this.review();
  }

  /** Call it when any source of the mirror changes. */
  onSources(): void {
    const { cluster, mirror, onKinds } = this.options;
    const states = [
      mirror.crds().sourceOf(cluster, ''),
      ...this.#definitionSources(),
      ...this.instances.all().flatMap(it => it.watched.sources()),
      ...this.#parts.all().flatMap(it => it.sources()),
    ]
      .map(it => `${it?.state} ${it?.connecting} ${it?.reason}`)
      .join();
    if (states === this.#sourceStates) return;
    this.#sourceStates = states;
    this.review();
    onKinds();
  }

  /** Whether `instances` is complete. */
  knowsInstanceKinds(): boolean {
    return (
      !this.#hasNewDefinitions &&
      this.instances.doubts.size === 0 &&
      this.#definitionSources().every(it => it && isCurrent(it))
    );
  }

  /** Whether `instances` is about to change with what the definitions say. */
  isFindingKinds(): boolean {
    const { cluster, definitions } = this.options;
    const hasAny = [...definitions.values()].some(
      it => [...it.namespaces(cluster)].length > 0,
    );
    return (
      hasAny && (this.#hasNewDefinitions || this.instances.doubts.has('asking'))
    );
  }

  kind(kind: GroupKind): ReturnType<TreeSources['kind']> {
    const watched = this.instances.get(kind)?.watched;
    if (watched) return watched;
    return this.options.wantsParts()
      ? this.#parts.get(kind)
      : { unread: 'Parts are not watched' };
  }

  /** Stops adjusting, and leaves the watches as they are. */
  halt(): void {
    this.#isStopped = true;
    clearTimeout(this.#pending);
    this.#served.seek([]);
  }

  stop(): void {
    this.halt();
    this.instances.stop();
    this.#parts.stop();
  }

  #definitionSources(): (SourceState | undefined)[] {
    const { cluster, definitions } = this.options;
    return Array.from(definitions.values(), it => it.sourceOf(cluster, ''));
  }

  #adjust(): void {
    this.#pending = undefined;
    const { cluster, mirror, onKinds } = this.options;
    // The mirror has dropped the cluster, and is about to say so.
    if (!mirror.clusters().some(it => it.name === cluster)) return;
    const wantsParts = this.options.wantsParts();
    const isInstanceKind = (it: GroupKind) =>
      this.instances.get(it) !== undefined;
    const changes = [
      this.#hasNewDefinitions,
      this.#discoveryRevision !== this.#served.revision,
      this.instances.adjust(),
      wantsParts && this.#parts.adjust(isInstanceKind),
    ];
    this.#hasNewDefinitions = false;
    this.#discoveryRevision = this.#served.revision;
    const parts = wantsParts ? this.#parts.sought() : [];
    this.#served.seek(
      this.instances.sought.concat(parts.filter(it => !isInstanceKind(it))),
    );
    if (changes.includes(true)) onKinds();
  }
}
