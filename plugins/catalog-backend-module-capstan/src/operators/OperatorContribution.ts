import type { LoggerService } from '@backstage/backend-plugin-api';
import {
  SETTLE_MS,
  type CapstanConfig,
  type MirrorService,
  type OperatorChange,
  type OperatorIndexService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  acrossClusters,
  byEnvironment,
  OperatorEntities,
} from '@capstan-gitops/core';
import { NameWatch, type NameWatchOptions } from '../names/NameWatch';
import type { Removal } from '../removal/loadRemoval';
import { StoredMap } from '../store/StoredMap';
import type { Tables } from '../store/tables';
import type {
  Contribution,
  RequestPlan,
  DesiredEntity,
} from '../writer/Contribution';
import { AdmittedUses } from './AdmittedUses';
import { Definitions } from './Definitions';
import { Homes } from './Homes';
import { KnownCrds } from './KnownCrds';
import { KnownUses } from './KnownUses';

/** Attribution looks at a whole cluster, so changes wait for each other and stay out of the workloads' way. */
const GATHER_MS = 250;

export async function loadOperatorStores(tables: Tables) {
  return {
    crds: await StoredMap.load(tables.crds),
    definitions: await StoredMap.load(tables.definitions),
    uses: await StoredMap.load(tables.uses),
  };
}

export interface OperatorContributionOptions extends NameWatchOptions {
  config: CapstanConfig;
  logger: LoggerService;
  mirror: MirrorService;
  operators: OperatorIndexService;
  removal: Removal;
  request: RequestPlan;
  stored: Awaited<ReturnType<typeof loadOperatorStores>>;
}

/** CRDs to operators and APIs, and their instances to components' relations. */
export class OperatorContribution implements Contribution {
  readonly stores: Contribution['stores'];
  readonly #crds: KnownCrds;
  readonly #uses: KnownUses;
  readonly #admitted: AdmittedUses;
  readonly #homes: Homes;
  readonly #names: NameWatch;
  readonly #definitions: Definitions;
  readonly #dirtyClusters = new Set<string>();
  readonly #redefined = new Set<string>();
  readonly #timers = new Set<NodeJS.Timeout>();
  readonly #stops: (() => void)[] = [];
  #entities?: OperatorEntities;
  #areNamesDue = true;
  #plannedHomes = '';
  #isGathering = false;
  #isDue = true;

  constructor(private readonly options: OperatorContributionOptions) {
    const { config, mirror, operators, stored, workloads } = options;
    this.stores = Object.values(stored);
    if (!operators.isEnabled) {
      for (const map of Object.values(stored)) {
        for (const key of map.values.keys()) map.set(key, undefined);
      }
    }
    const { open } = options.removal;
    this.#crds = new KnownCrds({
      fleet: operators,
      mirror,
      open,
      retiredClusters: config.retiredClusters,
      stored: stored.crds,
      choice: () => this.#entities?.choice,
      onDue: cluster => this.#onChange({ reattributed: cluster }),
    });
    this.#uses = new KnownUses(operators, workloads.index, stored.uses, {
      open,
      onDue: () => this.#gather(),
    });
    this.#admitted = new AdmittedUses(options, this.#uses);
    this.#homes = new Homes(operators);
    this.#names = new NameWatch(options, 'operators');
    options.occupancies.findHomesWith(it => this.#homes.ofName(it));
    this.#definitions = new Definitions({
      ...options,
      stored: stored.definitions,
      isLive: name =>
        operators.cluster(name)?.sources('crds')[0]?.state === 'live',
      onChange: ref => {
        this.#redefined.add(ref);
        this.#gather();
      },
    });
    if (!operators.isEnabled) return;

    workloads.onClaimsChange(ref => this.#uses.markComponent(ref));
    const checker = setInterval(() => this.#crds.check(), SETTLE_MS);
    this.#stops.push(
      () => clearInterval(checker),
      operators.onChange(change => this.#onChange(change)),
      mirror.onSourcesChange(() => this.#onSourcesChange()),
    );
    this.#onSourcesChange();
  }

  async plan(touch: (entityRef: string) => void): Promise<void> {
    if (this.#isDue) {
      this.#isDue = false;
      this.#readCrds();
      this.#redefined.forEach(touch);
      this.#redefined.clear();
    }
    if ((await this.#names.changedRefs()).length > 0) this.#areNamesDue = true;
    if (this.#areNamesDue) await this.#planCrds(touch);
    this.#uses.update(ref => this.#admitted.mark(ref));
    await this.#admitted.update(touch);
  }

  get(entityRef: string): DesiredEntity | undefined {
    const entities = this.#entities;
    const facts = entities?.factsOf(entityRef, this.#admitted.get(entityRef));
    if (!entities || !facts) return undefined;
    const definition = facts.crd && this.#definitions.get(entityRef);
    return {
      entity: definition
        ? entities.api(entityRef, definition)
        : entities.operator(entityRef),
      facts: { operators: facts },
    };
  }

  isUndecided(entityRef: string): boolean {
    return (
      this.#entities?.copiesOf(entityRef) !== undefined &&
      !this.#definitions.get(entityRef)
    );
  }

  stop(): void {
    for (const stop of this.#stops) stop();
    for (const timer of this.#timers) clearTimeout(timer);
    this.#crds.stop();
    this.#definitions.stop();
  }

  #readCrds(): void {
    const clusters = [...this.#dirtyClusters];
    this.#dirtyClusters.clear();
    const changed = clusters.filter(name => this.#crds.update(name));
    const homes = JSON.stringify(
      this.#crds.all().map(it => this.#homes.ofCrd(it)),
    );
    if (homes !== this.#plannedHomes) this.#areNamesDue = true;
    this.#plannedHomes = homes;
    if (this.#entities && changed.length === 0) return;
    this.#areNamesDue = true;
    // An unwatched CRD has no source whose end would say that its uses are over.
    this.#uses.markDoubtful();
  }

  async #planCrds(touch: (entityRef: string) => void): Promise<void> {
    const { config, logger, occupancies } = this.options;
    const previous = this.#entities;
    const entities = await this.#names.settle(names => {
      this.#names.forget();
      return new OperatorEntities(
        acrossClusters(this.#crds.all()),
        config.operators,
        byEnvironment(config.workloads),
        { names, homesOf: crd => this.#homes.ofCrd(crd) },
      );
    });
    this.#areNamesDue = false;
    this.#entities = entities;
    occupancies.replace('operators', entities.occupancies);
    const { apis, notices } = entities.choice;
    for (const notice of notices) {
      if (!previous?.choice.notices.includes(notice)) logger.warn(notice);
    }
    this.#definitions.want(
      new Map([...apis.values()].map(ref => [ref, entities.copiesOf(ref)!])),
    );
    const refs = [...(previous?.refs() ?? []), ...entities.refs()];
    [...refs, ...this.#uses.refs()].forEach(touch);
  }

  #onChange({ reattributed, tieKeys, workload }: OperatorChange): void {
    if (reattributed) this.#dirtyClusters.add(reattributed);
    if (tieKeys) this.#uses.markKeys(tieKeys);
    if (workload) this.#uses.markWorkload(workload);
    if (reattributed || tieKeys || workload) this.#gather();
  }

  #onSourcesChange(): void {
    this.#after(SETTLE_MS + 20, () => {
      for (const { name } of this.options.operators.clusters())
        this.#dirtyClusters.add(name);
      this.#uses.markDoubtful();
      this.#definitions.readDue();
      this.#gather();
    });
  }

  #gather(): void {
    if (this.#isGathering) return;
    this.#isGathering = true;
    this.#after(GATHER_MS, () => {
      this.#isGathering = false;
      this.#isDue = true;
      this.options.request(0);
    });
  }

  #after(delayMs: number, work: () => void): void {
    const timer = setTimeout(() => {
      this.#timers.delete(timer);
      work();
    }, delayMs);
    this.#timers.add(timer);
  }
}
