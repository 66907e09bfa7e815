import type { SourceState } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  attributeCrds,
  bindingKinds,
  clusterExtensionKind,
  compareText,
  copiesToFollow,
  crdKind,
  instanceKind,
  kindId,
  matchesGroup,
  readableVersion,
  roleKinds,
  sameItems,
  serviceVersionKind,
  subscriptionKind,
  webhookKinds,
  type AttributedCrd,
  type Attribution,
  type ClusterEvidence,
  type CrdSummary,
  type Instance,
  type InstanceIndex,
  type KindSpec,
  type KnownCrd,
  type KubeObject,
  type LinkSettings,
} from '@capstan-gitops/core';
import { isDeepStrictEqual } from 'node:util';
import type { CapstanConfig } from '../config/readCapstanConfig';
import type { PackageKinds } from '../extensions/compositionProviders';
import type { GraphService } from '../graph/GraphService';
import type {
  MirrorChange,
  MirrorService,
  StoppableKind,
} from '../mirror/types';
import { isSettled } from '../mirror/settled';
import type { OperatorChange, OperatorCluster, OperatorTopic } from './types';
import {
  workloadEvidence,
  workloadSources,
  canBeManager,
} from './workloadEvidence';

/** Each kind of instance costs a connection. */
const MAX_INSTANCE_KINDS = 100;
const OLM_KINDS = [serviceVersionKind, subscriptionKind, clusterExtensionKind];

/** Whether a change touched anything but the given fields. */
export function changedBeyond<T>(
  { before, after }: MirrorChange<T>,
  ...ignored: string[]
): boolean {
  const blanks = Object.fromEntries(ignored.map(field => [field, undefined]));
  return !isDeepStrictEqual({ ...before, ...blanks }, { ...after, ...blanks });
}

interface ClusterOperatorsOptions {
  name: string;
  isWatched: boolean;
  config: CapstanConfig;
  mirror: MirrorService;
  graph: GraphService;
  instances: InstanceIndex;
  /** Those of all composition providers. */
  packageKinds(): PackageKinds[];
  /** The composition tool whose own CRD it is, or whose definition made it. */
  toolOf(crd: CrdSummary): Attribution | undefined;
  /** Every cluster, this one included. */
  clusters(): OperatorCluster[];
  emit(change: OperatorChange): void;
}

interface Watch {
  topic: OperatorTopic;
  kind: StoppableKind<KubeObject>;
}

/** Watches one cluster's CRDs, and then only the kinds that those call for. */
export class ClusterOperators implements OperatorCluster {
  readonly name: string;
  readonly isWatched: boolean;
  readonly #crds?: StoppableKind<CrdSummary>;
  readonly #watches = new Map<string, Watch>();
  #pending?: NodeJS.Timeout;
  #evidence?: ClusterEvidence;
  #attributed?: Map<string, AttributedCrd>;
  #known?: KnownCrd[];
  #merged?: { from: KnownCrd[][]; crds: Map<string, AttributedCrd> };
  #unlisted = '';

  constructor(private readonly options: ClusterOperatorsOptions) {
    this.name = options.name;
    this.isWatched = options.isWatched;
    if (!this.isWatched) return;
    this.#crds = options.mirror.watchIn(this.name, crdKind);
    this.#crds.subscribe(({ forgotten }) => {
      if (forgotten) return;
      this.#pending ??= setTimeout(() => this.#adjustWatches(), 50).unref();
      this.touch(true);
    });
  }

  /** Drops what was worked out from objects that have changed. */
  touch(mayReattribute: boolean): void {
    this.#evidence = undefined;
    if (!mayReattribute) return;
    this.#attributed = undefined;
    this.#known = undefined;
    const hasCrds = this.sources('crds').some(source => source.objects > 0);
    if (hasCrds || this.#pending)
      this.options.emit({ reattributed: this.name });
  }

  onDefinitionsChange(): void {
    this.#merged = undefined;
  }

  /** Which accounts are unused depends on which workloads have been listed. */
  onSourcesChange(): void {
    const unlisted = workloadSources(this.options.graph, this.name)
      .filter(it => !it.listed)
      .map(it => `${it.group} ${it.kind} ${it.namespace}`)
      .join();
    if (unlisted !== this.#unlisted) this.touch(true);
    this.#unlisted = unlisted;
  }

  stop(): void {
    clearTimeout(this.#pending);
    this.#pending = undefined;
    this.#crds?.stop();
    for (const { kind } of this.#watches.values()) kind.stop();
  }

  crds(): ReadonlyMap<string, AttributedCrd> {
    const from = this.options.clusters().map(it => it.knownCrds());
    const held = this.#merged;
    if (held && sameItems(held.from, from)) return held.crds;
    const copyOf = copiesToFollow(from.flat());
    const crds = new Map(this.#ownCrds());
    for (const [name, own] of crds) {
      const copy = copyOf(name, own.evidence.type);
      // Entities never follow this, so a group that is asked for by name keeps its own.
      const { groups = [] } = this.options.config.operators;
      const isNameless =
        own.evidence.type === 'group' && !matchesGroup(groups, own.crd.group);
      if (!copy && isNameless)
        crds.set(name, { ...own, ...this.options.toolOf(own.crd) });
      if (!copy) continue;
      const detail = `Nothing here runs it that Capstan can see. In ${copy.cluster} it belongs to ${copy.operator.title}.`;
      const evidence = { type: 'other-cluster', detail } as const;
      crds.set(name, { ...own, operator: copy.operator, evidence });
    }
    this.#merged = { from, crds };
    return crds;
  }

  #ownCrds(): Map<string, AttributedCrd> {
    if (this.#attributed) return this.#attributed;
    const crds = this.#summaries();
    const { knownOperators } = this.options.config.operators;
    this.#attributed =
      crds.length > 0
        ? attributeCrds(crds, this.evidence(), knownOperators)
        : new Map();
    return this.#attributed;
  }

  knownCrds(): KnownCrd[] {
    this.#known ??= Array.from(
      this.#ownCrds().values(),
      ({ crd, operator, evidence }) => ({
        cluster: this.name,
        name: crd.name,
        kind: crd.kind,
        group: crd.group,
        revision: `${crd.uid}/${crd.generation}`,
        operator,
        evidence: evidence.type,
      }),
    );
    return this.#known;
  }

  evidence(): ClusterEvidence {
    const kinds = this.options.packageKinds();
    this.#evidence ??= {
      serviceVersions: this.#objectsOf([serviceVersionKind]),
      subscriptions: this.#objectsOf([subscriptionKind]),
      extensions: this.#objectsOf([clusterExtensionKind]),
      compositionPackages: this.#objectsOf(kinds.flatMap(it => it.packages)),
      revisions: this.#objectsOf(kinds.flatMap(it => it.revisions)),
      compositions: this.#objectsOf(kinds.flatMap(it => it.compositions)),
      roles: this.#objectsOf(roleKinds),
      bindings: this.#objectsOf(bindingKinds),
      webhooks: this.#objectsOf(webhookKinds),
      ...workloadEvidence(this.options.graph, this.name),
    };
    return this.#evidence;
  }

  /** Whether any of these uids is a package's revision's. It builds no evidence, so it suits every event. */
  isPackage(uids: string[] | undefined): boolean {
    if (!uids) return false;
    const kinds = this.options.packageKinds().flatMap(it => it.revisions);
    return this.#objectsOf(kinds).some(it => uids.includes(it.uid));
  }

  sources(topic: OperatorTopic): SourceState[] {
    if (topic === 'crds') return this.#crds?.sources() ?? [];
    if (topic === 'managers') {
      return this.options.graph
        .workloadKinds()
        .filter(canBeManager)
        .flatMap(kind => kind.sources())
        .filter(({ cluster }) => cluster === this.name);
    }
    return this.#currentWatches()
      .filter(watch => watch.topic === topic)
      .flatMap(({ kind }) => kind.sources());
  }

  instanceSources(crd: string): SourceState[] {
    const watch = this.#currentWatches().find(
      ({ topic, kind }) => topic === 'instances' && kindId(kind.spec) === crd,
    );
    return watch?.kind.sources() ?? [];
  }

  hasSettled(topic: OperatorTopic): boolean {
    return this.sources(topic).every(isSettled);
  }

  #summaries(): CrdSummary[] {
    return Array.from(this.#crds?.entries() ?? [], it => it.object).sort(
      (a, b) => compareText(a.name, b.name),
    );
  }

  #currentWatches(): Watch[] {
    if (this.#pending) this.#adjustWatches();
    return [...this.#watches.values()];
  }

  #objectsOf<T extends KubeObject>(specs: KindSpec<T>[]): T[] {
    return [...this.#watches.values()]
      .filter(({ kind }) => specs.some(spec => spec === kind.spec))
      .flatMap(({ kind }) => Array.from(kind.entries(), it => it.object as T));
  }

  *#wantedKinds(): Iterable<[OperatorTopic, KindSpec]> {
    const { operators, workloads, rollouts } = this.options.config;
    const crds = this.#summaries();
    if (crds.length === 0) return;
    const ofProviders = this.options
      .packageKinds()
      .flatMap(it => [...it.packages, ...it.revisions, ...it.compositions]);
    for (const spec of [...OLM_KINDS, ...ofProviders]) {
      if (crds.some(crd => crd.name === kindId(spec))) yield ['packages', spec];
    }
    if (operators.evidence.roles) {
      for (const spec of [...roleKinds, ...bindingKinds]) yield ['roles', spec];
    }
    if (operators.evidence.webhooks) {
      for (const spec of webhookKinds) yield ['webhooks', spec];
    }
    const links: LinkSettings = {
      annotationPrefix: workloads.annotationPrefix,
      instanceLabelKeys: rollouts.argocd.instanceLabelKeys,
      deliveryMarkOf: labels => this.options.graph.deliveryMarkOf(labels),
    };
    for (const crd of crds
      .filter(it => matchesGroup(operators.instances.groups, it.group))
      .slice(0, MAX_INSTANCE_KINDS)) {
      const version = crd.established && readableVersion(crd);
      if (version) yield ['instances', instanceKind(crd, version, links)];
    }
  }

  #adjustWatches(): void {
    clearTimeout(this.#pending);
    this.#pending = undefined;
    // The mirror has dropped the cluster, and is about to say so.
    if (this.sources('crds').length === 0) return;
    const wanted = new Map(
      Array.from(this.#wantedKinds(), ([topic, spec]) => [
        `${topic} ${kindId(spec)} ${spec.versions} ${spec.kind} ${spec.namespaced}`,
        { topic, spec },
      ]),
    );
    for (const [key, { kind }] of this.#watches) {
      if (wanted.has(key)) continue;
      this.#watches.delete(key);
      kind.stop();
    }
    for (const [key, { topic, spec }] of wanted) {
      if (this.#watches.has(key)) continue;
      const kind = this.options.mirror.watchIn(this.name, spec);
      this.#watches.set(key, { topic, kind });
      kind.subscribe(change => {
        if (topic === 'instances') {
          this.#onInstance(kindId(spec), change as MirrorChange<Instance>);
          return;
        }
        this.touch(changedBeyond(change, 'status'));
        if (topic !== 'roles') this.options.emit({ isOperatorPart: true });
      });
    }
  }

  #onInstance(crd: string, change: MirrorChange<Instance>): void {
    const { instances, emit } = this.options;
    const { cluster, before, after } = change;
    const keys = [
      ...(before ? instances.delete(before) : []),
      ...(after ? instances.add({ cluster, crd, instance: after }) : []),
    ];
    const isRelinked = changedBeyond(change, 'resourceVersion');
    emit(isRelinked ? { tieKeys: keys } : { detailKeys: keys });
  }
}
