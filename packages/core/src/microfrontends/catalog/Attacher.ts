import type { Problem } from '@capstan-gitops/backstage-plugin-capstan-common';
import { sortedSet } from '../../collections';
import { admitClaims, isProtected } from '../../workloads/components/admission';
import type { ComponentIndex } from '../../workloads/components/ComponentIndex';
import type { Claim } from '../../workloads/model';
import type { WorkloadSettings } from '../../workloads/settings';
import {
  chooseName,
  isOfTeam,
  mayAddTo,
  type OwningTeam,
  type NameKnowledge,
  type NameAssignment,
} from '../../workloads/tenancy/owningTeam';
import { mayJoin, refusal, type Applicant } from './applicants';
import type { KnownRegistration } from './registrations';

/** A registration's place in the catalog. */
export interface Attachment {
  known: KnownRegistration;
  claim: Claim;
  /** Whether the registration provides the entity if nothing else does. */
  isFounder: boolean;
  owner: string;
  tenant?: string;
}

function owningTeamAmong(founders: Applicant[]): OwningTeam {
  return {
    owner: founders[0].owner,
    members: founders.map(it => it.team),
    sharedWith: founders.flatMap(it => it.team.sharedWith ?? []),
    isOpen: founders.some(it => !it.team.namespace),
  };
}

/** Finds each registration's entity. The first team to use a name keeps it. */
export class Attacher {
  /** The registrations that had each name before. Age cannot decide, since an old object can be given any name. */
  readonly #seated = new Map<string, Applicant[]>();
  /** The registrations of each name's own team that have it now. */
  readonly #founders = new Map<string, Applicant[]>();

  constructor(
    applicants: Applicant[],
    private readonly index: ComponentIndex,
    private readonly settings: WorkloadSettings,
    private readonly names: NameKnowledge,
  ) {
    const byKey = new Map(applicants.map(it => [it.key, it]));
    for (const [ref, { seats, members }] of names.previous) {
      const seated = seats.flatMap((key, at) => {
        const it = byKey.get(key);
        // A registration that joined by its own annotation may turn out to be in another team's Namespace.
        const isInDoubt = at > 0 && it?.team.isProven && !members[at].isProven;
        return it && !isInDoubt ? it : [];
      });
      if (seated.length > 0) this.#seated.set(ref, seated);
    }
  }

  /**
   * Protected owners and administrators go first, so that being older does not
   * win their names. `parentsOf` gives the entities that a WebComponent may follow.
   */
  attach(
    oldestFirst: Applicant[],
    parentsOf?: (known: KnownRegistration) => string[],
  ): Attachment[] {
    const rank = (it: Applicant) =>
      this.#isProtected(it.owner) || !it.team.namespace ? 0 : 1;
    return oldestFirst
      .toSorted((a, b) => rank(a) - rank(b))
      .flatMap(it => this.#place(it, parentsOf?.(it.known) ?? []) ?? []);
  }

  /** The names to reserve. */
  assignments(): Map<string, NameAssignment> {
    return new Map(
      Array.from(this.#founders, ([ref, founders]) => {
        const stayed = this.#seated
          .get(ref)
          ?.filter(it => founders.includes(it));
        const ranked = [...new Set([...(stayed ?? []), ...founders])];
        const members = ranked.map(it => it.team);
        const seats = ranked.map(it => it.key);
        return [ref, { owner: ranked[0].owner, members, seats }];
      }),
    );
  }

  #place(applicant: Applicant, parents: string[]): Attachment | undefined {
    const { known, draft, named, owner, team } = applicant;
    const placed = (entityRef: string, isFounder: boolean): Attachment => {
      if (isFounder) this.#seat(applicant, entityRef);
      const claim: Claim = { ...draft, entityRef, linkedBy: 'annotation' };
      return { known, claim, isFounder, owner, tenant: team.tenant };
    };
    const mayEnter = (ref: string) =>
      this.#stateOf(ref, applicant, true) !== 'taken';

    if (named) {
      const ref = this.#movedWithTeam(named, applicant) ?? named;
      if (mayEnter(ref)) return placed(ref, true);
      draft.problems.push(this.#refusal(named, applicant));
    }
    const behind = [...parents, ...this.#behindService(known)].find(mayEnter);
    if (behind) return placed(behind, false);
    return known.object.kind === 'WebComponent'
      ? undefined
      : placed(this.#ownRef(applicant), true);
  }

  /** A registration that another team only lets in reserves no name, since that consent may be withdrawn. */
  #seat(applicant: Applicant, ref: string): void {
    const holder = this.#owningTeamOf(ref, applicant);
    const isOwn =
      !holder ||
      this.#keepsSeat(ref, applicant) ||
      isOfTeam(applicant.team, holder) ||
      !applicant.team.namespace;
    if (!isOwn) return;
    if (!holder) this.#seated.delete(ref);
    this.#founders.set(ref, [...(this.#founders.get(ref) ?? []), applicant]);
  }

  #isSeated(ref: string, applicant: Applicant): boolean {
    return this.#seated.get(ref)?.includes(applicant) ?? false;
  }

  /** A registration keeps its name when its owner changes: that is a handover, not another team's claim. */
  #keepsSeat(ref: string, applicant: Applicant): boolean {
    const other = this.names.owningTeamOf(ref);
    return this.#isSeated(ref, applicant) && (!other || other.isAway === true);
  }

  #owningTeamOf(ref: string, { owner }: Applicant): OwningTeam | undefined {
    const other = this.names.owningTeamOf(ref);
    if (other) return other;
    const seated = (this.#seated.get(ref) ?? []).filter(
      it => this.#isProtected(it.owner) || !this.#isProtected(owner),
    );
    const founders = [...seated, ...(this.#founders.get(ref) ?? [])];
    return founders.length > 0 ? owningTeamAmong(founders) : undefined;
  }

  #stateOf(ref: string, applicant: Applicant, isMeant: boolean) {
    const { team, draft } = applicant;
    const holder = this.#owningTeamOf(ref, applicant);
    if (!holder) return 'free';
    if (!mayJoin(this.settings, holder.owner, draft.object)) return 'taken';
    const { cluster } = draft.object;
    const isOwn =
      this.#keepsSeat(ref, applicant) ||
      (!team.namespace && holder.isOpen && holder.members.length > 0) ||
      mayAddTo(holder, { cluster, team }, this.settings.claims, isMeant);
    return isOwn ? 'own' : 'taken';
  }

  /** The name that the team's workloads were given in place of the wanted one. */
  #movedWithTeam(wanted: string, { team }: Applicant): string | undefined {
    const given = this.index
      .claimsAskingFor(wanted)
      .flatMap(({ object }) => this.index.claimBy(object)?.entityRef ?? []);
    if (given.every(ref => ref === wanted)) return undefined;
    return [wanted, ...sortedSet(given)].find(ref => {
      const holder = this.names.owningTeamOf(ref);
      return holder && isOfTeam(team, holder);
    });
  }

  /** The Service's own component, else that of the oldest workload that it selects. */
  #behindService({ object, service }: KnownRegistration): string[] {
    if (!service) return [];
    const { namespace, name, selector = {} } = service;
    const ref = { cluster: object.cluster, namespace, kind: 'Service', name };
    const own = this.index.claimBy(ref);
    const selected = this.index.claimsSelectedBy(ref, selector);
    const isAdmitted = (claim: Claim) =>
      admitClaims(
        this.index.claimsOn(claim.entityRef),
        this.settings,
      ).claims.includes(claim);
    const found = [...(own ? [own] : []), ...selected].find(isAdmitted);
    return found ? [found.entityRef] : [];
  }

  /** The object's own name, unless that is another team's. */
  #ownRef(applicant: Applicant): string {
    const { ownRefs } = applicant;
    return (
      this.#movedWithTeam(ownRefs[0], applicant) ??
      chooseName(
        ownRefs,
        ref => this.#isSeated(ref, applicant),
        ref => this.#stateOf(ref, applicant, false),
      )
    );
  }

  #isProtected(owner: string): boolean {
    return isProtected(this.settings.claims, owner);
  }

  #refusal(ref: string, applicant: Applicant): Problem {
    const { object } = applicant.draft;
    const { owner } = this.#owningTeamOf(ref, applicant) ?? {};
    if (!mayJoin(this.settings, owner, object))
      return refusal(object, `join ${ref}, of ${owner}`);
    const prefix = this.settings.annotationPrefix;
    return {
      type: 'name-taken',
      object,
      annotation: `${prefix}/component`,
      message: `Another team has the name ${ref}, so this ${object.kind} is not part of it.`,
      fix: `Name one of your own components. To run one together, each team names the other in ${prefix}/shared-with.`,
    };
  }
}
