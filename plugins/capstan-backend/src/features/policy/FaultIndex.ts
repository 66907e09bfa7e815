import { stringifyEntityRef } from '@backstage/catalog-model';
import type { Gap } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  compareText,
  faultsOf,
  objectKey,
  ownerOf,
  policyVerdictOf,
  sameItems,
  SetMap,
  type EntityFaults,
  type Fault,
  type JudgedEntity,
} from '@capstan-gitops/core';
import { randomUUID } from 'node:crypto';
import { teamAmong, type Row, type Rows } from '../../ownership/OwnershipIndex';
import type { WorkloadIndex } from '../../workloads/WorkloadIndex';
import type { PolicyEvaluator, Place } from './PolicyEvaluator';

/** The results of no entity. */
interface Unattached {
  faults: Fault[];
  /** The same findings, by the team whose objects they are about, if any. */
  byTeam: EntityFaults[];
}

/** What one caller may see. */
interface Caller {
  /** Absent if the caller may read every entity. */
  readable?: ReadonlySet<string>;
  readsUnattached: boolean;
  ownershipRefs?: string[];
}

interface Member {
  entityRef: string;
  owner?: string;
  places: Place[];
  unsearched: Gap[];
  last?: JudgedEntity;
}

const toPlace = ({ object, environment }: Place) => ({ object, environment });

/** The faults of every entity and of none, for one state of the ownership index. Only what changed is worked out again. */
export class FaultIndex {
  readonly id = randomUUID();
  readonly #members: Member[];
  readonly #placed: Set<string>;
  /** The rows of which a team is the owner or the tenant. */
  readonly #byTeam = new SetMap<Row>();
  readonly #unattached = new Map<boolean, Unattached & { version: number }>();

  constructor(
    private readonly ownership: Rows,
    workloads: WorkloadIndex,
    private readonly evaluator: PolicyEvaluator,
  ) {
    const placementsOf = workloads.placer();
    this.#members = ownership.entities
      .map(entity => ({
        entityRef: stringifyEntityRef(entity),
        owner: ownerOf(entity),
        places: placementsOf(entity).map(toPlace),
        unsearched: evaluator.coverage.unsearchedFor(entity),
      }))
      .filter(({ places }) => places.length > 0)
      .sort((a, b) => compareText(a.entityRef, b.entityRef));
    this.#placed = new Set(
      this.#members.flatMap(({ places }) =>
        places.map(({ object }) => objectKey(object)),
      ),
    );
    for (const row of ownership.rows.values()) {
      for (const team of [row.owner, row.tenant])
        if (team) this.#byTeam.add(team, row);
    }
  }

  entityRefs(): string[] {
    return this.#members.map(({ entityRef }) => entityRef);
  }

  entities(
    isWanted: (member: Pick<Member, 'entityRef' | 'owner'>) => boolean,
  ): JudgedEntity[] {
    return this.#members
      .filter(isWanted)
      .map(member => this.#verdictOf(member));
  }

  /** A workload that names a component is not ownerless, so only callers who read all entities see it here. */
  unattached(readsAll: boolean): Unattached {
    const version = this.evaluator.version();
    const known = this.#unattached.get(readsAll);
    if (known?.version === version) return known;
    const groups = this.evaluator.unattached(key =>
      this.#isUnattached(key, readsAll),
    );
    const faultsIn = (some: typeof groups) =>
      faultsOf(some.flatMap(({ findings }) => findings));
    const byTeam = [...Map.groupBy(groups, ({ team }) => team)]
      .map(([owner, some]) => ({ owner, faults: faultsIn(some) }))
      .sort((a, b) => compareText(a.owner ?? '', b.owner ?? ''));
    const unattached = { version, faults: faultsIn(groups), byTeam };
    this.#unattached.set(readsAll, unattached);
    return unattached;
  }

  /** The faults that a caller sees under a team's name, and not an entity's. */
  ofTeams(caller: Caller): EntityFaults[] {
    const { readable, readsUnattached, ownershipRefs } = caller;
    const isListed = (team?: string) =>
      team !== undefined && (readsUnattached || ownershipRefs?.includes(team));
    const faults = new Map(
      this.unattached(!readable).byTeam.flatMap(it =>
        isListed(it.owner) ? [[it.owner, it.faults]] : [],
      ),
    );
    // A team sees its own workloads, even those whose claim was refused.
    const isHidden = ({ entities, object }: Row) =>
      this.#isUnattached(objectKey(object), !readable)
        ? !readsUnattached && !isListed(this.evaluator.teamOf(object))
        : !entities.some(({ ref }) => readable?.has(ref) ?? true);
    const own = ownershipRefs?.flatMap(team => [...this.#byTeam.values(team)]);
    const hidden = [...new Set(own)].filter(isHidden);
    const byTeam = Map.groupBy(hidden, row => teamAmong(ownershipRefs, row));
    for (const [team, rows] of byTeam) {
      const assessed = this.evaluator.assess(rows.map(toPlace));
      const all = [...(faults.get(team) ?? []), ...assessed];
      faults.set(team, faultsOf(all.flatMap(({ findings }) => findings)));
    }
    return Array.from(faults, ([owner, found]) => ({ owner, faults: found }));
  }

  #isUnattached(key: string, readsAll: boolean): boolean {
    return (
      !this.#placed.has(key) &&
      (readsAll || !this.ownership.rows.get(key)?.isClaiming)
    );
  }

  #verdictOf(member: Member): JudgedEntity {
    const { entityRef, owner, places, unsearched, last } = member;
    const assessed = this.evaluator.assess(places);
    if (last && sameItems(last.assessed, assessed)) return last;
    const faults = faultsOf(assessed.flatMap(({ findings }) => findings));
    const verdict = policyVerdictOf(assessed, faults, unsearched);
    member.last = { entityRef, owner, assessed, unsearched, faults, verdict };
    return member.last;
  }
}
