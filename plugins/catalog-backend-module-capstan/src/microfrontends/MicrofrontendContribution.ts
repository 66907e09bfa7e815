import {
  SETTLE_MS,
  type CapstanConfig,
  type MicrofrontendIndexService,
  type MirrorService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import type { ComponentIndex } from '@capstan-gitops/core';
import {
  MicrofrontendEntities,
  type KnownRegistration,
} from '@capstan-gitops/core/microfrontends';
import { NameWatch, type NameWatchOptions } from '../names/NameWatch';
import type { Removal } from '../removal/loadRemoval';
import type { StoredMap } from '../store/StoredMap';
import type {
  Contribution,
  RequestPlan,
  DesiredEntity,
} from '../writer/Contribution';
import { KnownRegistrations } from './KnownRegistrations';

/** Lets a MicroFrontend, its Service and its workload arrive together. */
const GATHER_MS = 250;
/** How long a cluster's first registrations wait for its other kinds. */
const MAX_HOLD_MS = 10_000;

export interface MicrofrontendContributionOptions extends NameWatchOptions {
  config: CapstanConfig;
  index: ComponentIndex;
  /** Whether the index still lacks the cluster's workloads, which are being listed. */
  awaitsLists(cluster: string): boolean;
  microfrontends: MicrofrontendIndexService;
  mirror: MirrorService;
  removal: Removal;
  request: RequestPlan;
  stored: StoredMap<KnownRegistration>;
}

/** Polyfea's resources, to classes' Resources and components' registrations. */
export class MicrofrontendContribution implements Contribution {
  readonly stores: Contribution['stores'];
  readonly #known: KnownRegistrations;
  readonly #names: NameWatch;
  /** For each cluster to read, until when: a source may settle with no event. */
  readonly #dirtyUntil = new Map<string, number>();
  readonly #stops: (() => void)[] = [];
  readonly #startedAt = performance.now();
  #entities?: MicrofrontendEntities;
  #plannedRevision = -1;
  #gathering?: NodeJS.Timeout;
  #isDue = true;

  constructor(private readonly options: MicrofrontendContributionOptions) {
    const { microfrontends, stored } = options;
    this.stores = [stored];
    this.#names = new NameWatch(options, 'microfrontends');
    this.#known = new KnownRegistrations({
      ...options,
      entityRefOf: object => this.#entities?.entityRefOf(object),
      onDue: cluster => this.#mark(cluster),
      onForgotten: () => this.#replan(),
    });
    if (!microfrontends.isEnabled) return;
    const checker = setInterval(() => this.#known.check(), SETTLE_MS);
    this.#stops.push(
      () => clearInterval(checker),
      microfrontends.onChange(({ cluster }) => this.#mark(cluster)),
    );
    for (const { name } of microfrontends.clusters()) this.#mark(name);
  }

  async plan(touch: (entityRef: string) => void): Promise<void> {
    const { config, index, occupancies, stored } = this.options;
    if ((await this.#names.changedRefs()).length > 0) this.#isDue = true;
    if (!this.#isDue) {
      if (stored.values.size > 0 && index.revision !== this.#plannedRevision)
        this.#gather();
      return;
    }
    const previous = this.#entities;
    this.#entities = await this.#names.settle(names => {
      this.#names.forget();
      this.#plannedRevision = index.revision;
      return new MicrofrontendEntities(
        stored.values.values(),
        index,
        config,
        names,
      );
    });
    this.#isDue = false;
    // A name that was given up may be wanted by another.
    if (occupancies.replace('microfrontends', this.#entities.occupancies))
      this.#replan();
    [...(previous?.refs() ?? []), ...this.#entities.refs()].forEach(touch);
  }

  get(entityRef: string): DesiredEntity | undefined {
    const facts = this.#entities?.factsOf(entityRef);
    return (
      facts && {
        entity: this.#entities?.entity(entityRef),
        isGuess: true,
        facts: { microfrontends: facts },
      }
    );
  }

  isUndecided(): boolean {
    return false;
  }

  stop(): void {
    for (const stop of this.#stops) stop();
    clearTimeout(this.#gathering);
    this.#known.stop();
  }

  #mark(cluster: string): void {
    this.#dirtyUntil.set(cluster, performance.now() + SETTLE_MS);
    this.#gather();
  }

  #gather(): void {
    this.#gathering ??= setTimeout(() => {
      this.#gathering = undefined;
      const { index, stored } = this.options;
      const haveWorkloadsChanged =
        stored.values.size > 0 && index.revision !== this.#plannedRevision;
      if (this.#readClusters() || haveWorkloadsChanged) this.#replan();
      if (this.#dirtyUntil.size > 0) this.#gather();
    }, GATHER_MS);
  }

  #replan(): void {
    this.#isDue = true;
    this.options.request(0);
  }

  /** Returns whether anything changed. */
  #readClusters(): boolean {
    const { awaitsLists, microfrontends, mirror } = this.options;
    const now = performance.now();
    const mayHold = now - this.#startedAt < MAX_HOLD_MS;
    const connecting = (mayHold ? mirror.sources() : [])
      .filter(source => source.connecting)
      .map(source => source.cluster);
    let hasChanged = false;
    for (const [name, until] of this.#dirtyUntil) {
      // Before its workloads are known, a MicroFrontend would become a component of its own.
      if (connecting.includes(name) || awaitsLists(name)) continue;
      if (now > until) this.#dirtyUntil.delete(name);
      const cluster = microfrontends.cluster(name);
      if (cluster && this.#known.update(cluster)) hasChanged = true;
    }
    return hasChanged;
  }
}
