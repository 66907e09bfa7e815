import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import { SetMap, shareParts } from '../../collections';
import {
  equalTo,
  matchesSelector,
  objectKey,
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

export interface Member {
  object: ObjectRef;
  declaration: Declaration;
  reading: WorkloadReading;
}

const pairsOf = (labels: StringMap) =>
  Object.entries(labels).map(([key, value]) => `${key}=${value}`);

/** Past this many changes, redoing every Service is cheaper than finding the affected ones. */
const BULK_CHANGE = 32;

/** One namespace of one cluster: the scope of inheritance and of Service selectors. */
export class NamespaceIndex {
  inheritance: Inheritance;
  #hasNamespace = false;
  readonly members = new Map<string, Member>();
  readonly #services = new Set<Member>();
  readonly #byPodLabel = new SetMap<Member>();
  /** Rollouts, by the key of the workload that they borrow. */
  readonly #borrowers = new SetMap<Member>();
  #dirty = new Set<string>();
  #changedPodLabels: StringMap[] = [];

  constructor(
    private readonly namespace: ObjectRef,
    private readonly settings: WorkloadSettings,
  ) {
    this.inheritance = readNamespace(namespace, undefined, settings);
  }

  get isEmpty(): boolean {
    return this.members.size === 0 && !this.#hasNamespace;
  }

  setNamespace(declaration: Declaration | undefined): void {
    this.#hasNamespace = declaration !== undefined;
    this.inheritance = readNamespace(
      this.namespace,
      declaration,
      this.settings,
    );
    for (const member of [...this.members.values()]) {
      this.setWorkload(member.object, member.declaration);
    }
  }

  setWorkload(object: ObjectRef, declaration: Declaration | undefined): void {
    const key = objectKey(object);
    const previous = this.members.get(key);
    if (previous) this.#track(previous, 'delete');
    this.#dirty.add(key);
    if (!declaration) {
      this.members.delete(key);
      return;
    }
    const reading = shareParts(
      readWorkload(object, declaration, this.inheritance, this.settings),
    );
    const member = { object, declaration, reading };
    this.members.set(key, member);
    this.#track(member, 'add');
  }

  /** The present claim of every workload whose claim may have changed. */
  takeChanges(): Map<string, Claim | undefined> {
    const dirty = this.#dirty;
    const changed = this.#changedPodLabels;
    this.#dirty = new Set();
    this.#changedPodLabels = [];
    for (const service of changed.length > 0 ? this.#services : []) {
      const selector = equalTo(service.declaration.selector);
      if (
        changed.length > BULK_CHANGE ||
        changed.some(labels => matchesSelector(selector, labels))
      ) {
        dirty.add(objectKey(service.object));
      }
    }
    return new Map(
      [...dirty].map(key => [key, this.#claimOf(this.members.get(key))]),
    );
  }

  #track(member: Member, operation: 'add' | 'delete'): void {
    if (!this.settings.adoption.enabled) return;
    const { object, declaration } = member;
    if (object.kind === 'Service') {
      this.#services[operation](member);
      return;
    }
    for (const pair of pairsOf(declaration.podLabels))
      this.#byPodLabel[operation](pair, member);
    this.#changedPodLabels.push(declaration.podLabels);
    if (declaration.workloadRef) {
      const borrowed = objectKey({ ...object, ...declaration.workloadRef });
      this.#borrowers[operation](borrowed, member);
      this.#dirty.add(borrowed);
      this.#changedPodLabels.push(
        this.members.get(borrowed)?.declaration.podLabels ?? {},
      );
    }
  }

  #claimOf(member: Member | undefined): Claim | undefined {
    if (!member) return undefined;
    const leader = this.#leaderOf(member);
    if (!leader || leader === member.reading.claim) return leader;
    const { object, declaration, reading } = member;
    return {
      entityRef: leader.entityRef,
      object,
      createdAt: declaration.createdAt,
      linkedBy: 'adoption',
      environment: leader.environment,
      own: {},
      inherited: {},
      defaults: leader.defaults,
      matchLabels: reading.claim?.matchLabels ?? {},
      argoApplication: trackingApplication(declaration, object),
      follows: objectKey(leader.object),
      problems: reading.problems,
    };
  }

  /** The claim that a workload goes by: its own, or that of the workload it serves. */
  #leaderOf({ object, declaration, reading }: Member): Claim | undefined {
    if (!reading.mayFollow || reading.claim?.linkedBy === 'terasky')
      return reading.claim;
    if (object.kind === 'Service') {
      const leaders = this.#selectedBy(declaration.selector)
        .flatMap(selected => this.#leaderOf(selected) ?? [])
        .sort(byAge);
      const isUnambiguous = leaders.every(
        claim => claim.entityRef === leaders[0].entityRef,
      );
      return isUnambiguous ? leaders[0] : undefined;
    }
    const borrowers = declaration.workloadRef
      ? []
      : [...this.#borrowers.get(objectKey(object))];
    return (
      borrowers
        .flatMap(rollout => rollout.reading.claim ?? [])
        .sort(byAge)[0] ?? reading.claim
    );
  }

  #selectedBy(selector: StringMap): Member[] {
    const [fewest] = pairsOf(selector)
      .map(pair => this.#byPodLabel.get(pair))
      .sort((a, b) => a.size - b.size);
    const requirements = equalTo(selector);
    return [...(fewest ?? [])].filter(member =>
      matchesSelector(requirements, member.declaration.podLabels),
    );
  }
}
