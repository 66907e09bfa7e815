import {
  isKind,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { isSameJson, SetMap, type GroupedMap } from '../../collections';
import {
  equalTo,
  matchesSelector,
  keyInNamespace,
  namespaceKey,
  objectKey,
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
const BULK_CHANGE = 256;

/**
 * The workloads of one namespace of one cluster: the scope of inheritance and
 * of Service selectors. Its keys are `keyInNamespace`s.
 */
export class NamespaceIndex {
  /** Of the Namespace object. */
  declaration?: Declaration;
  inheritance: Inheritance;
  readonly #key: string;
  /** The claims that are not a workload's own, because adoption has it follow another. */
  readonly #followed = new Map<string, Claim | undefined>();
  readonly #services = new Map<
    string,
    Pick<IndexedWorkload, 'object'> & { selector: StringMap }
  >();
  readonly #byPodLabel = new SetMap<string>();
  /** The workloads with a `workloadRef`, by the workload that it names. */
  readonly #borrowers = new SetMap<string>();
  /** The workloads whose claims may have changed, with the components that they had. */
  #dirty = new Map<string, { object: ObjectRef; before?: string }>();
  #changedPodLabels: StringMap[] = [];

  constructor(
    readonly object: ObjectRef,
    private readonly settings: WorkloadSettings,
    /** The workloads of all namespaces. */
    private readonly all: GroupedMap<IndexedWorkload>,
  ) {
    this.#key = namespaceKey(object);
    this.inheritance = readNamespace(object, undefined, settings);
  }

  get isEmpty(): boolean {
    if (this.declaration) return false;
    const [first] = this.all.keys(this.#key);
    return first === undefined;
  }

  workload(object: ObjectRef): IndexedWorkload | undefined {
    return this.all.get(this.#key, keyInNamespace(object));
  }

  workloads(): Iterable<IndexedWorkload> {
    return this.all.group(this.#key).values();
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
      for (const it of this.readOnce())
        this.set(it.object, it.declaration, twin);
      return;
    }
    this.#markDirty(object);
    const previous = this.workload(object);
    if (previous) {
      this.#track(previous, 'delete');
      this.#followed.delete(keyInNamespace(object));
    }
    const workload = declaration && this.#read(object, declaration, twin);
    this.all.set(this.#key, keyInNamespace(object), workload);
    if (workload) this.#track(workload, 'add');
  }

  /** Current once `takeChanges` has been called. */
  claimBy(object: ObjectRef): Claim | undefined {
    const key = keyInNamespace(object);
    return this.#followed.has(key)
      ? this.#followed.get(key)
      : this.workload(object)?.claim;
  }

  /** For a single pass. Unlike `workloads`, it leaves nothing in a cache. */
  readOnce(): IndexedWorkload[] {
    return this.#at(this.all.keys(this.#key));
  }

  claims(): Claim[] {
    return this.readOnce().flatMap(({ object, claim }) => {
      const key = keyInNamespace(object);
      return (this.#followed.has(key) ? this.#followed.get(key) : claim) ?? [];
    });
  }

  /** The former component and present claim of every workload whose claim may have changed. */
  takeChanges(): { object: ObjectRef; before?: string; after?: Claim }[] {
    const changed = this.#changedPodLabels;
    for (const service of changed.length > 0 ? this.#services.values() : []) {
      const selector = equalTo(service.selector);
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
    return Array.from(dirty, ([key, change]) => {
      const workload = this.workload(change.object);
      if (!workload) return change;
      const after = this.#claimOf(workload);
      if (after === workload.claim) this.#followed.delete(key);
      else this.#followed.set(key, after);
      return { ...change, after };
    });
  }

  #at(keys: Iterable<string>): IndexedWorkload[] {
    return Array.from(keys, key => this.all.get(this.#key, key)!);
  }

  #read(object: ObjectRef, declaration: Declaration, twin?: NamespaceIndex) {
    const read = twin?.workload(object);
    if (
      read &&
      isSameJson(read.declaration, declaration) &&
      isSameJson(twin?.declaration, this.declaration)
    ) {
      return read;
    }
    const { inheritance, settings } = this;
    const reading = readWorkload(object, declaration, inheritance, settings);
    return { object, declaration, ...reading };
  }

  #markDirty(object: ObjectRef): void {
    const key = keyInNamespace(object);
    if (!this.#dirty.has(key))
      this.#dirty.set(key, { object, before: this.claimBy(object)?.entityRef });
  }

  #track(workload: IndexedWorkload, operation: 'add' | 'delete'): void {
    if (!this.settings.adoption.enabled) return;
    const { object, declaration } = workload;
    const key = keyInNamespace(object);
    if (isKind(object, 'Service')) {
      const { selector } = declaration;
      if (operation === 'add') this.#services.set(key, { object, selector });
      else this.#services.delete(key);
      return;
    }
    for (const pair of pairsOf(declaration.podLabels))
      this.#byPodLabel[operation](pair, key);
    this.#changedPodLabels.push(declaration.podLabels);
    if (declaration.workloadRef) {
      const { cluster, namespace } = object;
      const borrowed = { cluster, namespace, ...declaration.workloadRef };
      this.#borrowers[operation](keyInNamespace(borrowed), key);
      this.#markDirty(borrowed);
      this.#changedPodLabels.push(
        this.workload(borrowed)?.declaration.podLabels ?? {},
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
      : this.#at(this.#borrowers.values(keyInNamespace(object)));
    return borrowers.flatMap(it => it.claim ?? []).sort(byAge)[0] ?? claim;
  }

  #selectedBy(selector: StringMap): IndexedWorkload[] {
    const [fewest] = pairsOf(selector)
      .map(pair => this.#byPodLabel.get(pair))
      .sort((a, b) => a.size - b.size);
    const requirements = equalTo(selector);
    return this.#at(fewest ?? []).filter(it =>
      matchesSelector(requirements, it.declaration.podLabels),
    );
  }
}
