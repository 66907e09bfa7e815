import {
  isKind,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { SetMap, shareParts } from '../../collections';
import {
  equalTo,
  matchesSelector,
  objectKey,
  ObjectsByName,
  withGroup,
  type StringMap,
} from '../../kubernetes';
import { readNamespace, type Inheritance } from '../annotations/readNamespace';
import {
  readWorkload,
  type WorkloadReading,
} from '../annotations/readWorkload';
import { trackingApplication } from '../annotations/stock';
import type { Claim, Declaration } from '../model';
import type { WorkloadSettings } from '../settings';
import { byAge } from './precedence';

/** A workload, with what its annotations say. */
export interface IndexedWorkload extends WorkloadReading {
  object: ObjectRef;
  declaration: Declaration;
}

const pairsOf = (labels: StringMap) =>
  Object.entries(labels).map(([key, value]) => `${key}=${value}`);

/** Past this many changes, redoing every Service is cheaper than finding the affected ones. */
const BULK_CHANGE = 32;

/**
 * The workloads of one namespace of one cluster: the scope of inheritance and
 * of Service selectors.
 */
export class NamespaceIndex {
  /** Of the Namespace object. */
  declaration?: Declaration;
  inheritance: Inheritance;
  readonly workloads = new ObjectsByName<IndexedWorkload>();
  /** The claims that are not a workload's own, because adoption has it follow another. */
  readonly #followed = new Map<IndexedWorkload, Claim | undefined>();
  readonly #services = new Set<IndexedWorkload>();
  readonly #byPodLabel = new SetMap<IndexedWorkload>();
  /** The workloads with a `workloadRef`, by the key of the workload that it names. */
  readonly #borrowers = new SetMap<IndexedWorkload>();
  /** The workloads whose claims may have changed, with the claims that they had. */
  #dirty = new Map<string, { object: ObjectRef; before?: Claim }>();
  #changedPodLabels: StringMap[] = [];

  constructor(
    readonly object: ObjectRef,
    private readonly settings: WorkloadSettings,
  ) {
    this.inheritance = readNamespace(object, undefined, settings);
  }

  get isEmpty(): boolean {
    return this.workloads.size === 0 && !this.declaration;
  }

  /** @param twin - The same namespace in another index. What it has read already is shared. */
  set(
    object: ObjectRef,
    declaration: Declaration | undefined,
    twin?: NamespaceIndex,
  ): void {
    if (isKind(object, 'Namespace')) {
      this.declaration = declaration;
      this.inheritance = readNamespace(object, declaration, this.settings);
      for (const it of [...this.workloads.values()])
        this.set(it.object, it.declaration, twin);
      return;
    }
    this.#markDirty(object);
    const previous = this.workloads.get(object);
    if (previous) {
      this.#track(previous, 'delete');
      this.#followed.delete(previous);
    }
    const workload = declaration && this.#read(object, declaration, twin);
    this.workloads.set(object, workload);
    if (workload) this.#track(workload, 'add');
  }

  /** Current once `takeChanges` has been called. */
  claimBy(object: ObjectRef): Claim | undefined {
    const workload = this.workloads.get(object);
    return workload && this.#followed.has(workload)
      ? this.#followed.get(workload)
      : workload?.claim;
  }

  claims(): Claim[] {
    return [...this.workloads.values()].flatMap(
      ({ object }) => this.claimBy(object) ?? [],
    );
  }

  /** The former and present claim of every workload whose claim may have changed. */
  takeChanges(): { before?: Claim; after?: Claim }[] {
    const changed = this.#changedPodLabels;
    for (const service of changed.length > 0 ? this.#services : []) {
      const selector = equalTo(service.declaration.selector);
      if (
        changed.length > BULK_CHANGE ||
        changed.some(labels => matchesSelector(selector, labels))
      ) {
        this.#markDirty(service.object);
      }
    }
    const dirty = this.#dirty;
    this.#dirty = new Map();
    this.#changedPodLabels = [];
    return Array.from(dirty.values(), ({ object, before }) => {
      const workload = this.workloads.get(object);
      if (!workload) return { before };
      const after = this.#claimOf(workload);
      if (after === workload.claim) this.#followed.delete(workload);
      else this.#followed.set(workload, after);
      return { before, after };
    });
  }

  #read(object: ObjectRef, declaration: Declaration, twin?: NamespaceIndex) {
    const read = twin?.workloads.get(object);
    if (
      read?.declaration === declaration &&
      twin?.declaration === this.declaration
    ) {
      return read;
    }
    const { claim, mayFollow, owner, environment, problems } = shareParts(
      readWorkload(object, declaration, this.inheritance, this.settings),
    );
    // One literal makes the smallest object, and there is one for each workload.
    return {
      object: claim?.object ?? object,
      declaration,
      claim,
      mayFollow,
      owner,
      environment,
      problems,
    };
  }

  #markDirty(object: ObjectRef): void {
    const key = objectKey(object);
    if (!this.#dirty.has(key))
      this.#dirty.set(key, { object, before: this.claimBy(object) });
  }

  #track(workload: IndexedWorkload, operation: 'add' | 'delete'): void {
    if (!this.settings.adoption.enabled) return;
    const { object, declaration } = workload;
    if (isKind(object, 'Service')) {
      this.#services[operation](workload);
      return;
    }
    for (const pair of pairsOf(declaration.podLabels))
      this.#byPodLabel[operation](pair, workload);
    this.#changedPodLabels.push(declaration.podLabels);
    if (declaration.workloadRef) {
      const { cluster, namespace } = object;
      const borrowed = { cluster, namespace, ...declaration.workloadRef };
      this.#borrowers[operation](objectKey(borrowed), workload);
      this.#markDirty(borrowed);
      this.#changedPodLabels.push(
        this.workloads.get(borrowed)?.declaration.podLabels ?? {},
      );
    }
  }

  #claimOf(workload: IndexedWorkload): Claim | undefined {
    const leader = this.#leaderOf(workload);
    if (!leader || leader === workload.claim) return leader;
    const { object, declaration, claim, problems } = workload;
    return {
      entityRef: leader.entityRef,
      object,
      createdAt: declaration.createdAt,
      linkedBy: 'adoption',
      environment: leader.environment,
      own: {},
      inherited: {},
      defaults: leader.defaults,
      matchLabels: claim?.matchLabels ?? {},
      argoApplication: trackingApplication(
        declaration,
        withGroup(object, this.settings),
      ),
      follows: objectKey(leader.object),
      problems,
    };
  }

  /** The claim that a workload goes by: its own, or that of the workload it serves. */
  #leaderOf(workload: IndexedWorkload): Claim | undefined {
    const { object, declaration, claim, mayFollow } = workload;
    if (!mayFollow || claim?.linkedBy === 'terasky') return claim;
    if (isKind(object, 'Service')) {
      const leaders = this.#selectedBy(declaration.selector)
        .flatMap(selected => this.#leaderOf(selected) ?? [])
        .sort(byAge);
      const isUnambiguous = leaders.every(
        it => it.entityRef === leaders[0].entityRef,
      );
      return isUnambiguous ? leaders[0] : undefined;
    }
    const borrowers = declaration.workloadRef
      ? []
      : [...this.#borrowers.get(objectKey(object))];
    return borrowers.flatMap(it => it.claim ?? []).sort(byAge)[0] ?? claim;
  }

  #selectedBy(selector: StringMap): IndexedWorkload[] {
    const [fewest] = pairsOf(selector)
      .map(pair => this.#byPodLabel.get(pair))
      .sort((a, b) => a.size - b.size);
    const requirements = equalTo(selector);
    return [...(fewest ?? [])].filter(it =>
      matchesSelector(requirements, it.declaration.podLabels),
    );
  }
}
