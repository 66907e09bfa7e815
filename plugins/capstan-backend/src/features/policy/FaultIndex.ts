import { stringifyEntityRef } from '@backstage/catalog-model';
import type { Gap } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  compareText,
  faultsOf,
  objectKey,
  ownerOf,
  policyVerdictOf,
  type EntityFaults,
  type Fault,
  type JudgedEntity,
} from '@capstan-gitops/core';
import { randomUUID } from 'node:crypto';
import { teamAmong, type Row, type Rows } from '../../ownership/OwnershipIndex';
import type { WorkloadIndex } from '../../workloads/WorkloadIndex';
import type { Assessor, Place } from './Assessor';

/** The results of no entity. */
interface Unattached {
  faults: Fault[];
  /** The same findings, by the team whose objects they are about, if any. */
  byTeam: EntityFaults[];
}

/** What one caller may see. */
interface Reader {
  /** Absent if that is every entity. */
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

/** The faults of every entity and of none, for one state of the roster. Only what changed is worked out again. */
export class FaultIndex {
  readonly id = randomUUID();
  readonly #members: Member[];
  readonly #placed: Set<string>;
  readonly #unattached = new Map<boolean, Unattached & { version: number }>();

  constructor(
    private readonly ownership: Rows,
    workloads: WorkloadIndex,
    private readonly assessor: Assessor,
  ) {
    const placementsOf = workloads.placer();
    this.#members = ownership.entities
      .map(entity => ({
        entityRef: stringifyEntityRef(entity),
        owner: ownerOf(entity),
        places: placementsOf(entity).map(({ object, environment }) => ({
          object,
          environment,
        })),
        unsearched: assessor.unsearchedFor(entity),
      }))
      .filter(({ places }) => places.length > 0)
      .sort((a, b) => compareText(a.entityRef, b.entityRef));
    this.#placed = new Set(
      this.#members.flatMap(({ places }) =>
        places.map(({ object }) => objectKey(object)),
      ),
    );
  }

  entityRefs(): string[] {
    return this.#members.map(({ entityRef }) => entityRef);
  }

  entities(
    isWanted: (member: Pick<Member, 'entityRef' | 'owner'>) => boolean,
  ): JudgedEntity[] {
    return this.#members.filter(isWanted).map(member => this.#judge(member));
  }

  /** What names a component is about to be someone's, so only those who read all entities see it. */
  unattached(readsAll: boolean): Unattached {
    const version = this.assessor.version();
    const known = this.#unattached.get(readsAll);
    if (known?.version === version) return known;
    const left = this.assessor.leftOver(key => this.#isLeft(key, readsAll));
    const faultsIn = (groups: typeof left) =>
      faultsOf(groups.flatMap(({ findings }) => findings));
    const byTeam = [...Map.groupBy(left, ({ team }) => team)]
      .map(([owner, groups]) => ({ owner, faults: faultsIn(groups) }))
      .sort((a, b) => compareText(a.owner ?? '', b.owner ?? ''));
    const unattached = { version, faults: faultsIn(left), byTeam };
    this.#unattached.set(readsAll, unattached);
    return unattached;
  }

  /** The faults that a caller sees under a team's name, and not an entity's. */
  ofTeams(reader: Reader): EntityFaults[] {
    const { readable, readsUnattached, ownershipRefs } = reader;
    const isListed = (team?: string) =>
      team !== undefined && (readsUnattached || ownershipRefs?.includes(team));
    const faults = new Map(
      this.unattached(!readable).byTeam.flatMap(it =>
        isListed(it.owner) ? [[it.owner, it.faults]] : [],
      ),
    );
    // A team sees its workloads, whatever became of their claims.
    const isHidden = (key: string, { entities, object }: Row) =>
      this.#isLeft(key, !readable)
        ? !readsUnattached && !isListed(this.assessor.teamOf(object))
        : !entities.some(({ ref }) => readable?.has(ref) ?? true);
    const hidden = [...this.ownership.rows].flatMap(([key, row]) =>
      teamAmong(ownershipRefs, row) && isHidden(key, row) ? row : [],
    );
    const byTeam = Map.groupBy(hidden, row => teamAmong(ownershipRefs, row));
    for (const [team, rows] of byTeam) {
      const places = rows.map(({ object, environment }) => ({
        object,
        environment,
      }));
      const all = [
        ...(faults.get(team) ?? []),
        ...this.assessor.assess(places),
      ];
      faults.set(team, faultsOf(all.flatMap(({ findings }) => findings)));
    }
    return Array.from(faults, ([owner, found]) => ({ owner, faults: found }));
  }

  #isLeft(key: string, readsAll: boolean): boolean {
    return (
      !this.#placed.has(key) &&
      (readsAll || !this.ownership.rows.get(key)?.isClaiming)
    );
  }

  #judge(member: Member): JudgedEntity {
    const { entityRef, owner, places, unsearched, last } = member;
    const assessed = this.assessor.assess(places);
    const isSame =
      last?.assessed.length === assessed.length &&
      assessed.every((item, index) => item === last.assessed[index]);
    if (isSame) return last;
    const faults = faultsOf(assessed.flatMap(({ findings }) => findings));
    const verdict = policyVerdictOf(assessed, faults, unsearched);
    member.last = { entityRef, owner, assessed, unsearched, faults, verdict };
    return member.last;
  }
}
