import type {
  CapstanConfig,
  GraphService,
  MirroredKind,
  MirrorService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  TenantIndex,
  Tenures,
  WantedEntities,
  type Declared,
  type Reservation,
  type Tenure,
} from '@capstan-gitops/core';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { CatalogFileReader } from '../files/CatalogFileReader';
import { CatalogFiles } from '../files/CatalogFiles';
import { useOf } from '../files/useOf';
import type { Removal } from '../removal/loadRemoval';
import { chunks } from '../store/JsonTable';
import type { StoredMap } from '../store/StoredMap';
import type { KnownObject, StoredFile } from '../store/tables';
import type { CatalogView } from '../writer/CatalogView';
import type {
  Contribution,
  RequestPlan,
  DesiredEntity,
} from '../writer/Contribution';
import { CatalogAnswers } from './CatalogAnswers';
import { KnownObjects } from './KnownObjects';
import { laneOf } from './laneOf';

const BATCH_SIZE = 250;
/** Lets the objects of one `kubectl apply` share a write. */
const GATHER_MS = 10;

type Reserver = (entityRef: string) => Reservation | undefined;

export interface WorkloadContributionOptions {
  config: CapstanConfig;
  fileReader: CatalogFileReader;
  graph: Pick<GraphService, 'components'>;
  kinds: MirroredKind<Declared>[];
  mirror: MirrorService;
  removal: Removal;
  view: CatalogView;
  storedObjects: StoredMap<KnownObject>;
  storedFiles: StoredMap<StoredFile>;
  storedNames: StoredMap<Tenure>;
  isUnknownOwner(owner: string): boolean;
  request: RequestPlan;
}

/** Workloads and their catalog-info files, to Components and what comes with them. */
export class WorkloadContribution implements Contribution {
  readonly stores: Contribution['stores'];
  readonly index: TenantIndex;
  readonly answers: CatalogAnswers;
  readonly tenures: Tenures;
  readonly #reservers: Reserver[] = [];
  #askAgainAt = 0;
  #heardAll = false;
  readonly #wanted: WantedEntities;
  readonly #objects: KnownObjects;
  readonly #files: CatalogFiles;
  readonly #toPlan = new Set<string>();
  /** Components that wait for the first read of their file. */
  readonly #undecided = new Set<string>();
  readonly #claimListeners: ((entityRef: string) => void)[] = [];

  constructor(private readonly options: WorkloadContributionOptions) {
    const { storedObjects, storedFiles, storedNames, request, view } = options;
    const settings = options.config.workloads;
    this.stores = [storedObjects, storedFiles, storedNames];
    const answers = new CatalogAnswers({
      view,
      stored: storedNames.values,
      onRegisteredChange: ref => this.reconsider(ref),
      onGroupsChange: groups => {
        for (const ref of this.index.refsNear(groups)) this.reconsider(ref);
      },
    });
    this.answers = answers;
    const known = {
      knows: (refs: string[]) => answers.knows(refs),
      registered: (ref: string) => answers.registered(ref),
      isGroup: (ref: string) => answers.isGroup(ref),
      reservation: (ref: string) =>
        this.#reservers.map(reserver => reserver(ref)).find(Boolean),
      files: () => this.#files.files,
      isUnknownOwner: options.isUnknownOwner,
    };
    const tenures = new Tenures(storedNames, () => this.hasHeardAll());
    this.tenures = tenures;
    this.index = new TenantIndex(
      settings,
      tenures,
      known,
      options.graph.components,
    );
    this.#wanted = new WantedEntities(settings, tenures, known);
    this.#objects = new KnownObjects({
      ...options,
      stored: storedObjects,
      index: this.index,
      onChange: () => request(GATHER_MS),
    });
    this.#files = new CatalogFiles({
      reader: options.fileReader,
      stored: storedFiles,
      refreshMs: settings.catalogUrl.refreshSeconds * 1000,
      validate: entity => view.refusalOf(entity),
      onChange: refs => {
        for (const ref of refs) {
          this.#toPlan.add(ref);
          this.index.reconsider(ref);
        }
        request(GATHER_MS);
      },
    });
    this.#objects.start();
  }

  get awaitsFiles(): boolean {
    return this.#undecided.size > 0;
  }

  awaitsLists(cluster: string): boolean {
    return this.#objects.isHolding(cluster);
  }

  /** Calls the listener, during a plan, for each component whose claims may have changed. */
  onClaimsChange(listener: (entityRef: string) => void): void {
    this.#claimListeners.push(listener);
  }

  /** Keeps other teams' workloads and files from the names that another feature provides. */
  reserveWith(reserver: Reserver): void {
    this.#reservers.push(reserver);
  }

  /** To be called when something other than its workloads has changed who may have a name. */
  reconsider(entityRef: string): void {
    this.index.reconsider(entityRef);
    this.options.request(GATHER_MS);
  }

  async plan(touch: (entityRef: string) => void): Promise<void> {
    const [files, toPlan] = [this.#files, this.#toPlan];
    const settings = this.options.config.workloads;
    await this.#settleNames();
    if (toPlan.size === 0) return;
    for (const refs of chunks([...toPlan], BATCH_SIZE)) {
      for (const ref of refs) {
        toPlan.delete(ref);
        const claims = this.index.claimsOn(ref);
        this.#undecided.add(ref);
        if (
          !files.use(ref, useOf(claims, this.index.pointersOf(ref), settings))
        )
          continue;
        this.#undecided.delete(ref);
        this.#wanted.update(ref, claims, files.shownTo(ref));
      }
      await yieldToEventLoop();
    }
    this.#wanted.takeChangedRefs().forEach(touch);
    if (this.index.isWaiting) this.options.request(GATHER_MS);
    if (this.#undecided.size === 0) files.prune();
  }

  get(entityRef: string): DesiredEntity | undefined {
    const wanted = this.#wanted.get(entityRef);
    if (!wanted) return undefined;
    const { entity, facts } = wanted;
    return {
      entity,
      isGuess:
        this.derivedOwner(entityRef) !== undefined &&
        facts?.claims.every(claim => claim.linkedBy !== 'annotation'),
      facts: facts && { workloads: facts },
    };
  }

  sourceOf(entityRef: string): ReturnType<WantedEntities['sourceOf']> {
    return this.#wanted.sourceOf(entityRef);
  }

  /** The owner of a component that is made from annotations. */
  derivedOwner(entityRef: string): string | undefined {
    return this.#wanted.derivedOwner(entityRef);
  }

  /** Whose turn an entity's write takes. */
  laneOf(entityRef: string): string | undefined {
    const claim =
      this.index.claimsOn(entityRef).find(it => !it.guest) ??
      this.#wanted.sourceOf(entityRef).broughtBy;
    return claim && laneOf(claim);
  }

  isUndecided(entityRef: string): boolean {
    return this.#undecided.has(entityRef);
  }

  stop(): void {
    this.#objects.stop();
    this.index.stop();
    this.#files.stop();
    this.answers.stop();
  }

  async #settleNames(): Promise<void> {
    const { index } = this;
    if (performance.now() >= this.#askAgainAt) {
      await this.answers.askAgain(index.refusedRefs());
      const { auditSeconds } = this.options.config.workloads;
      this.#askAgainAt = performance.now() + auditSeconds * 1000;
    }
    do {
      await this.answers.ask();
      for (const ref of index.takeChangedRefs()) {
        if (!index.isAskedFor(ref)) this.answers.forget(ref);
        this.#files.hasten(ref);
        this.#toPlan.add(ref);
        for (const listener of this.#claimListeners) listener(ref);
      }
    } while (index.isWaiting);
  }

  /** Until then, an older workload of any name may be on its way. */
  hasHeardAll(): boolean {
    if (this.#heardAll) return true;
    const sources = this.options.kinds.flatMap(kind => kind.sources());
    this.#heardAll =
      sources.length > 0 &&
      sources.every(it => !it.connecting && !this.awaitsLists(it.cluster));
    return this.#heardAll;
  }
}
