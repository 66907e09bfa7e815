import { stringifyEntityRef } from '@backstage/catalog-model';
import type {
  PolicyGap,
  PolicyVerdict,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  compareText,
  faultsOf,
  objectKey,
  ownerOf,
  policyVerdictOf,
  type Fault,
} from '@capstan-gitops/core';
import type { Rows } from '../roster/Roster';
import type { Fleet } from '../workloads/Fleet';
import type { Assessed, Assessor, Place } from './Assessor';

export interface JudgedEntity {
  entityRef: string;
  owner?: string;
  faults: Fault[];
  verdict: PolicyVerdict;
}

interface Member {
  entityRef: string;
  owner?: string;
  places: Place[];
  unsearched: PolicyGap[];
  last?: { assessed: Assessed[]; judged: JudgedEntity };
}

/** The faults of every entity and of none, for one state of the roster. Only what changed is worked out again. */
export class FleetFaults {
  readonly #members: Member[];
  readonly #placed: Set<string>;
  readonly #unattached = new Map<
    boolean,
    { version: number; faults: Fault[] }
  >();

  constructor(
    private readonly roster: Rows,
    fleet: Fleet,
    private readonly assessor: Assessor,
  ) {
    const placementsOf = fleet.placer();
    this.#members = roster.entities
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

  entities(
    isWanted: (member: Pick<Member, 'entityRef' | 'owner'>) => boolean,
  ): JudgedEntity[] {
    return this.#members.filter(isWanted).map(member => this.#judge(member));
  }

  /** What names a component is about to be someone's, so only those who read all entities see it. */
  unattached(readsAll: boolean): Fault[] {
    const version = this.assessor.version();
    const known = this.#unattached.get(readsAll);
    if (known?.version === version) return known.faults;
    const faults = faultsOf(
      this.assessor.leftOver(
        key =>
          !this.#placed.has(key) &&
          (readsAll || !this.roster.rows.get(key)?.isClaiming),
      ),
    );
    this.#unattached.set(readsAll, { version, faults });
    return faults;
  }

  #judge(member: Member): JudgedEntity {
    const { entityRef, owner, places, unsearched, last } = member;
    const assessed = this.assessor.assess(places);
    const isSame =
      last?.assessed.length === assessed.length &&
      assessed.every((item, index) => item === last.assessed[index]);
    if (isSame) return last.judged;
    const faults = faultsOf(assessed.flatMap(({ findings }) => findings));
    const verdict = policyVerdictOf(assessed, faults, unsearched);
    member.last = { assessed, judged: { entityRef, owner, faults, verdict } };
    return member.last.judged;
  }
}
