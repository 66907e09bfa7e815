import type { Problem } from '@capstan-gitops/backstage-plugin-capstan-common';
import { sortedSet } from '../../collections';
import { objectKey } from '../../kubernetes';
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
import { mayJoin, refusal, type Candidate } from './candidates';
import type { KnownRegistration } from './registrations';

/** A registration's place in the catalog. */
export interface Attachment {
  known: KnownRegistration;
  claim: Claim;
  /** Whether the registration provides the entity if nothing else does. */
  isProvider: boolean;
  owner: string;
  tenant?: string;
}

function owningTeamAmong(providers: Candidate[]): OwningTeam {
  return {
    owner: providers[0].owner,
    members: providers.map(it => it.team),
    sharedWith: providers.flatMap(it => it.team.sharedWith ?? []),
    isOpen: providers.some(it => !it.team.namespace),
  };
}

/** Finds each registration's entity. The first team to use a name keeps it. */
export class Attacher {
  /** The registrations that had each name before. Age cannot decide, since an old object can be given any name. */
  readonly #previous = new Map<string, Candidate[]>();
  /** The registrations of each name's own team that have it now. */
  readonly #providers = new Map<string, Candidate[]>();

  constructor(
    candidates: Candidate[],
    private readonly index: ComponentIndex,
    private readonly settings: WorkloadSettings,
    private readonly names: NameKnowledge,
  ) {
    const byKey = new Map(candidates.map(it => [it.key, it]));
    for (const [ref, { seats, members }] of names.previous) {
      const previous = seats.flatMap((key, at) => {
        const it = byKey.get(key);
        // A registration that joined by its own annotation may turn out to be in another team's Namespace.
        const isInDoubt = at > 0 && it?.team.isProven && !members[at].isProven;
        return it && !isInDoubt ? it : [];
      });
      if (previous.length > 0) this.#previous.set(ref, previous);
    }
  }

  /**
   * Protected owners and administrators go first, so that being older does not
   * win their names. `parentsOf` gives the entities that a WebComponent may follow.
   */
  attach(
    oldestFirst: Candidate[],
    parentsOf?: (known: KnownRegistration) => string[],
  ): Attachment[] {
    const rank = (it: Candidate) =>
      this.#isProtected(it.owner) || !it.team.namespace ? 0 : 1;
    return oldestFirst
      .toSorted((a, b) => rank(a) - rank(b))
      .flatMap(it => this.#place(it, parentsOf?.(it.known) ?? []) ?? []);
  }

  /** The names to reserve. */
  assignments(): Map<string, NameAssignment> {
    return new Map(
      Array.from(this.#providers, ([ref, providers]) => {
        const stayed = this.#previous
          .get(ref)
          ?.filter(it => providers.includes(it));
        const ranked = [...new Set([...(stayed ?? []), ...providers])];
        const members = ranked.map(it => it.team);
        const seats = ranked.map(it => it.key);
        return [ref, { owner: ranked[0].owner, members, seats }];
      }),
    );
  }

  #place(candidate: Candidate, parents: string[]): Attachment | undefined {
    const { known, draft, named, owner, team } = candidate;
    const placed = (entityRef: string, isProvider: boolean): Attachment => {
      if (isProvider) this.#reserve(candidate, entityRef);
      const claim: Claim = { ...draft, entityRef, linkedBy: 'annotation' };
      return { known, claim, isProvider, owner, tenant: team.tenant };
    };
    const mayEnter = (ref: string) =>
      this.#stateOf(ref, candidate, true) !== 'taken';

    if (named) {
      const ref = this.#movedWithTeam(named, candidate) ?? named;
      if (mayEnter(ref)) return placed(ref, true);
      draft.problems.push(this.#refusal(named, candidate));
    }
    const behind = [...parents, ...this.#behindService(known)].find(mayEnter);
    if (behind) return placed(behind, false);
    return known.object.kind === 'WebComponent'
      ? undefined
      : placed(this.#ownRef(candidate), true);
  }

  /** A registration that another team only lets in reserves no name, since that consent may be withdrawn. */
  #reserve(candidate: Candidate, ref: string): void {
    const owningTeam = this.#owningTeamOf(ref, candidate);
    const isOwn =
      !owningTeam ||
      this.#keepsName(ref, candidate) ||
      isOfTeam(candidate.team, owningTeam) ||
      !candidate.team.namespace;
    if (!isOwn) return;
    if (!owningTeam) this.#previous.delete(ref);
    this.#providers.set(ref, [...(this.#providers.get(ref) ?? []), candidate]);
  }

  #hadName(ref: string, candidate: Candidate): boolean {
    return this.#previous.get(ref)?.includes(candidate) ?? false;
  }

  /** A registration keeps its name when its owner changes: that is a handover, not another team's claim. */
  #keepsName(ref: string, candidate: Candidate): boolean {
    const other = this.names.owningTeamOf(ref);
    return this.#hadName(ref, candidate) && (!other || other.isVacant === true);
  }

  #owningTeamOf(ref: string, { owner }: Candidate): OwningTeam | undefined {
    const other = this.names.owningTeamOf(ref);
    if (other) return other;
    const previous = (this.#previous.get(ref) ?? []).filter(
      it => this.#isProtected(it.owner) || !this.#isProtected(owner),
    );
    const providers = [...previous, ...(this.#providers.get(ref) ?? [])];
    return providers.length > 0 ? owningTeamAmong(providers) : undefined;
  }

  #stateOf(ref: string, candidate: Candidate, isMeant: boolean) {
    const { team, draft } = candidate;
    const owningTeam = this.#owningTeamOf(ref, candidate);
    if (!owningTeam) return 'free';
    if (!mayJoin(this.settings, owningTeam.owner, draft.object)) return 'taken';
    const { cluster } = draft.object;
    const isOwn =
      this.#keepsName(ref, candidate) ||
      (!team.namespace && owningTeam.isOpen && owningTeam.members.length > 0) ||
      mayAddTo(owningTeam, { cluster, team }, this.settings.claims, isMeant);
    return isOwn ? 'own' : 'taken';
  }

  /** The name that the team's workloads were given in place of the wanted one. */
  #movedWithTeam(wanted: string, { team }: Candidate): string | undefined {
    const given = this.index
      .claimsAskingFor(wanted)
      .flatMap(({ object }) => this.index.claimBy(object)?.entityRef ?? []);
    if (given.every(ref => ref === wanted)) return undefined;
    return [wanted, ...sortedSet(given)].find(ref => {
      const owningTeam = this.names.owningTeamOf(ref);
      return owningTeam && isOfTeam(team, owningTeam);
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
      ).claims.some(it => objectKey(it.object) === objectKey(claim.object));
    const found = [...(own ? [own] : []), ...selected].find(isAdmitted);
    return found ? [found.entityRef] : [];
  }

  /** The object's own name, unless that is another team's. */
  #ownRef(candidate: Candidate): string {
    const { ownRefs } = candidate;
    return (
      this.#movedWithTeam(ownRefs[0], candidate) ??
      chooseName(
        ownRefs,
        ref => this.#hadName(ref, candidate),
        ref => this.#stateOf(ref, candidate, false),
      )
    );
  }

  #isProtected(owner: string): boolean {
    return isProtected(this.settings.claims, owner);
  }

  #refusal(ref: string, candidate: Candidate): Problem {
    const { object } = candidate.draft;
    const { owner } = this.#owningTeamOf(ref, candidate) ?? {};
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
