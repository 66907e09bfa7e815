import { parseEntityRef } from '@backstage/catalog-model';
import {
  SETTLE_MS,
  type CapstanConfig,
  type DesiredEntity,
  type EntityNames,
  type EntityPlanner,
  type EntitySourceContext,
  type InfrastructureIndexService,
  type MirrorService,
  type OperatorChange,
  type OperatorIndexService,
  type StoredMap,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  acrossClusters,
  byEnvironment,
  OperatorEntities,
  operatorNamespacesOf,
  type CrdUse,
  type KnownCrd,
  type KnownDefinition,
  type OperatorFacts,
  type NameAssignment,
} from '@capstan-gitops/core';
import { DefinedUses, type NestedKinds } from '../definitions/DefinedUses';
import { followDefinitions } from '../definitions/followDefinitions';
import { AdmittedUses } from './AdmittedUses';
import { CrdUses } from './CrdUses';
import { Definitions, type StoredDefinition } from './Definitions';
import { followCrds } from './followCrds';

/** Attribution looks at a whole cluster, so changes wait for each other and stay out of the workloads' way. */
const GATHER_MS = 250;

export interface OperatorServices {
  config: CapstanConfig;
  infrastructure: InfrastructureIndexService;
  mirror: MirrorService;
  operators: OperatorIndexService;
}

interface StoredMaps {
  crds: StoredMap<KnownCrd>;
  definitions: StoredMap<StoredDefinition>;
  uses: StoredMap<CrdUse[]>;
  /** XRDs and the like. `definitions` has the schemas of APIs. */
  defined: StoredMap<KnownDefinition>;
  nested: StoredMap<NestedKinds>;
}

/** Plans operators and APIs from CRDs and definitions, and entities' relations from their instances. */
export class OperatorPlanner implements EntityPlanner<OperatorFacts> {
  readonly #readCrds: ReturnType<typeof followCrds>;
  readonly #readDefinitions: ReturnType<typeof followDefinitions>;
  readonly #definedUses: DefinedUses;
  readonly #uses: CrdUses;
  readonly #admitted: AdmittedUses;
  readonly #names: EntityNames;
  readonly #definitions: Definitions;
  readonly #dirtyClusters = new Set<string>();
  readonly #redefined = new Set<string>();
  readonly #settling = new Set<NodeJS.Timeout>();
  readonly #stops: (() => void)[] = [];
  #entities?: OperatorEntities;
  #areNamesDue = true;
  #haveCrdsChanged = true;
  #plannedNamespaces = '';
  #gathering?: NodeJS.Timeout;
  #isDue = true;

  constructor(
    private readonly services: OperatorServices,
    private readonly context: EntitySourceContext,
    private readonly stored: StoredMaps,
  ) {
    const { config, infrastructure, mirror, operators } = services;
    for (const map of [
      ...(operators.isEnabled ? [] : [stored.crds, stored.uses]),
      ...(infrastructure.isEnabled ? [] : [stored.defined, stored.nested]),
    ])
      for (const key of map.values.keys()) map.set(key, undefined);
    const onChange = () => {
      this.#haveCrdsChanged = true;
      this.#gather();
    };
    this.#readCrds = followCrds({
      context,
      stored: stored.crds,
      choice: () => this.#entities?.choice,
      onChange,
      onDetailDue: cluster => this.#onChange({ reattributed: cluster }),
    });
    this.#readDefinitions = followDefinitions({
      context,
      infrastructure,
      mirror,
      stored: stored.defined,
      apisOf: key => this.#entities?.apisOfDefinition(key) ?? [],
      isInGrace: (cluster, crd) => this.#isInGrace(cluster, crd),
      onChange,
    });
    this.#definedUses = new DefinedUses(infrastructure, context, stored.nested);
    this.#uses = new CrdUses(operators, context, stored.uses, () =>
      this.#gather(),
    );
    this.#admitted = new AdmittedUses(
      context.watchNames({ includeOwn: true }),
      config.workloads.claims,
      this.#uses,
    );
    this.#names = context.watchNames({
      // An operator's own Deployment asks for its name before the operator is planned again.
      trustedNamespaces: name => this.#namespacesOfName(name),
    });
    this.#definitions = new Definitions({
      mirror,
      logger: context.logger,
      stored: stored.definitions,
      isLive: name =>
        [
          operators.cluster(name)?.sources('crds')[0],
          ...this.#definitionSources(name),
        ].some(it => it?.state === 'live'),
      onChange: ref => {
        this.#redefined.add(ref);
        this.#gather();
      },
    });
    if (!operators.isEnabled && !infrastructure.isEnabled) return;

    context.components.onChange(ref => {
      this.#uses.markComponent(ref);
      this.#definedUses.markEntity(ref);
    });
    this.#stops.push(
      operators.onChange(change => this.#onChange(change)),
      infrastructure.onChange(({ clusters, trees }) => {
        for (const name of clusters) this.#dirtyClusters.add(name);
        if (clusters.length > 0) this.#definedUses.markUncertain();
        this.#definedUses.markTrees(trees);
        if (clusters.length + trees.length > 0) this.#gather();
      }),
      mirror.crds().subscribe(({ cluster }) => {
        if (stored.defined.values.size > 0)
          this.#onChange({ reattributed: cluster });
      }),
      mirror.onSourcesChange(() => this.#onSourcesChange()),
    );
    this.#onSourcesChange();
  }

  /** Whether a timer is running that may ask for a plan. */
  get isGathering(): boolean {
    const { infrastructure, mirror } = this.services;
    return (
      this.#gathering !== undefined ||
      this.#settling.size > 0 ||
      mirror.clusters().some(it => infrastructure.isFindingKinds(it.name))
    );
  }

  async plan(touch: (entityRef: string) => void): Promise<void> {
    if (this.#isDue) {
      this.#isDue = false;
      this.#readClusters();
      this.#redefined.forEach(touch);
      this.#redefined.clear();
    }
    if ((await this.#names.changedRefs()).length > 0) this.#areNamesDue = true;
    if (this.#areNamesDue) await this.#planCrds(touch);
    this.#uses.update(ref => this.#admitted.mark(ref));
    await this.#admitted.update(touch);
    this.#definedUses.update(this.stored.defined.values.size > 0, touch);
  }

  get(entityRef: string): DesiredEntity<OperatorFacts> | undefined {
    const entities = this.#entities;
    const facts = entities?.factsOf(entityRef, this.#admitted.get(entityRef));
    const definedUses = entities && this.#definedUses.get(entityRef, entities);
    if (!entities || !(facts || definedUses)) return undefined;
    return {
      entity:
        entities.api(entityRef, this.#definitions.get(entityRef)) ??
        entities.operator(entityRef),
      facts: { ...facts, definedUses },
    };
  }

  isUndecided(entityRef: string): boolean {
    return (
      Boolean(this.#entities?.schemaSources(entityRef).length) &&
      !this.#definitions.get(entityRef)
    );
  }

  stop(): void {
    for (const stop of this.#stops) stop();
    for (const timer of this.#settling) clearTimeout(timer);
    clearTimeout(this.#gathering);
    this.#definitions.stop();
  }

  #readClusters(): void {
    for (const name of this.#dirtyClusters) {
      if (this.#isListing(name)) continue;
      this.#readDefinitions(name);
      const cluster = this.services.operators.cluster(name);
      if (cluster) this.#readCrds(cluster);
    }
    this.#dirtyClusters.clear();
    const namespaces = JSON.stringify(
      this.#crds().map(it => this.#namespacesOfCrd(it)),
    );
    if (namespaces !== this.#plannedNamespaces) this.#areNamesDue = true;
    this.#plannedNamespaces = namespaces;
    if (!this.#haveCrdsChanged) return;
    this.#haveCrdsChanged = false;
    this.#areNamesDue = true;
    // A CRD that is no longer watched has no source whose change would end its uses.
    this.#uses.markUncertain();
  }

  #definitionSources(cluster: string) {
    const kinds = this.services.infrastructure.definitions().values();
    return Array.from(kinds, it => it.sourceOf(cluster, ''));
  }

  /** Without the wait, a claim's CRD would become an API beside its definition's. */
  #isListing(cluster: string): boolean {
    if (this.services.infrastructure.isFindingKinds(cluster)) return true;
    return [
      ...this.#definitionSources(cluster),
      this.services.mirror.crds().sourceOf(cluster, ''),
    ].some(it => it?.connecting);
  }

  #isInGrace(name: string, crd: string): boolean {
    const cluster = this.services.operators.cluster(name);
    return (
      this.stored.crds.values.has(`${name}/${crd}`) &&
      cluster?.hasSettled('crds') === true &&
      !cluster.crds().has(crd)
    );
  }

  /** Where a CRD's operator runs. Nothing unless the mirror shows the evidence that is stored. */
  #namespacesOfCrd({ cluster, name, evidence }: KnownCrd) {
    const found = this.services.operators.cluster(cluster)?.crds().get(name);
    return found?.evidence.type === evidence
      ? operatorNamespacesOf(found, found.crd.helmRelease)
      : undefined;
  }

  /** Where the operator runs that has reserved a name, for itself or for an API. */
  #namespacesOfName({ seats: [asked] }: NameAssignment): string[] {
    const { name } = parseEntityRef(asked);
    return this.services.operators
      .clusters()
      .flatMap(cluster => [...cluster.crds().values()])
      .filter(it => [it.operator.id, it.crd.name].includes(name))
      .flatMap(it => operatorNamespacesOf(it, it.crd.helmRelease));
  }

  #crds(): KnownCrd[] {
    return [...this.stored.crds.values.values()];
  }

  async #planCrds(touch: (entityRef: string) => void): Promise<void> {
    const { config } = this.services;
    const previous = this.#entities;
    const entities = await this.#names.decide(
      names =>
        new OperatorEntities(
          {
            crds: acrossClusters(this.#crds()),
            definitions: [...this.stored.defined.values.values()],
            hadApi: ref => this.#definitions.isOfCrd(ref),
          },
          config,
          byEnvironment(config.workloads),
          { names, operatorNamespacesOf: crd => this.#namespacesOfCrd(crd) },
        ),
    );
    this.#areNamesDue = false;
    this.#entities = entities;
    this.#names.reserve(entities.assignments);
    const { notices } = entities.choice;
    for (const notice of notices) {
      if (!previous?.choice.notices.includes(notice))
        this.context.logger.warn(notice);
    }
    this.#definitions.want(
      new Map(
        entities.apiRefs().map(ref => [ref, entities.schemaSources(ref)]),
      ),
    );
    const refs = [...(previous?.refs() ?? []), ...entities.refs()];
    [...refs, ...this.#uses.refs(), ...this.#definedUses.refs()].forEach(touch);
  }

  #onChange({ reattributed, tieKeys, workload }: OperatorChange): void {
    if (reattributed) this.#dirtyClusters.add(reattributed);
    if (tieKeys) this.#uses.markKeys(tieKeys);
    if (workload) this.#uses.markWorkload(workload);
    if (reattributed || tieKeys || workload) this.#gather();
  }

  #onSourcesChange(): void {
    const timer = setTimeout(() => {
      this.#settling.delete(timer);
      for (const { name } of this.services.mirror.clusters())
        this.#dirtyClusters.add(name);
      this.#uses.markUncertain();
      this.#definedUses.markUncertain();
      this.#definitions.readDue();
      this.#gather();
    }, SETTLE_MS + 20);
    this.#settling.add(timer);
  }

  #gather(): void {
    this.#gathering ??= setTimeout(() => {
      this.#gathering = undefined;
      this.#isDue = true;
      this.context.requestPlan();
    }, GATHER_MS);
  }
}
