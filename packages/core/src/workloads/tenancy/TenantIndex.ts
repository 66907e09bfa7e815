import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import { SetMap, stableJson } from '../../collections';
import { namespaceKey, objectKey, ObjectsByName } from '../../kubernetes';
import { mayClaim } from '../components/admission';
import type { ComponentIndex } from '../components/ComponentIndex';
import { LastKnownIndex } from '../components/LastKnownIndex';
import { byAge } from '../components/precedence';
import type { CatalogFile } from '../entities/plan';
import type { Claim } from '../model';
import type { WorkloadSettings } from '../settings';
import { Contest, type Standing } from './Contest';
import { hearClaims } from './hearClaims';
import type { Registered, Reservation } from './model';
import { nameInstead, nameTaken } from './moving';
import { namesakeGroupOf, tenantOf, type Party } from './tenant';
import type { Tenures } from './Tenures';

/** A workload that finds this many names taken makes no entity. */
const MAX_ATTEMPTS = 20;

/**
 * What decides a name besides the clusters.
 *
 * @public
 */
export interface CatalogKnowledge {
  /** Whether the catalog has been asked about all of these. If not, it will be. */
  knows(refs: string[]): boolean;
  registered(entityRef: string): Registered | undefined;
  isGroup(ref: string): boolean;
  reservation(entityRef: string): Reservation | undefined;
  files(): ReadonlyMap<string, CatalogFile>;
}

interface Applicant {
  claim: Claim;
  /** How many names it has found taken. */
  attempts: number;
}

/** A Service or borrowed Deployment goes wherever its workload goes. */
const leadOf = (claim: Claim) => claim.follows ?? objectKey(claim.object);

const areSame = (a: unknown[], b: unknown[]) =>
  a.length === b.length &&
  a.every((it, at) => it === b[at] || stableJson(it) === stableJson(b[at]));

/**
 * The components as the catalog gets them: where teams ask for one name, the
 * first keeps it and the others are given their own. Names change only in
 * `takeChangedRefs`.
 *
 * @public
 */
export class TenantIndex extends LastKnownIndex {
  readonly #claims = new Map<string, Claim[]>();
  /** The same claims, by namespace and workload. */
  readonly #placed = new Map<string, ObjectsByName<Claim>>();
  /** Those that each name has turned away. */
  readonly #sent = new Map<string, Applicant[]>();
  readonly #arrived = new SetMap<Applicant>();
  readonly #pointers = new Map<string, Claim[]>();
  readonly #due = new Set<string>();

  constructor(
    settings: WorkloadSettings,
    private readonly tenures: Tenures,
    private readonly known: CatalogKnowledge,
    live?: ComponentIndex,
  ) {
    super(settings, live);
    for (const ref of tenures.seatedRefs()) this.#due.add(ref);
  }

  /** To be called when what is known of a name has changed. */
  reconsider(entityRef: string): void {
    this.#due.add(entityRef);
  }

  /** Whether names have yet to be settled, as when they wait for the catalog's answers. */
  get isWaiting(): boolean {
    return this.#due.size > 0 || this.tenures.hasReopened;
  }

  /** The names that workloads ask for or are sent to, whether or not they get them. */
  isAskedFor(entityRef: string): boolean {
    return this.#applicantsFor(entityRef).length > 0;
  }

  /** The claims on a name whose files say whose they are, and so must be read. */
  pointersOf(entityRef: string): Claim[] {
    return this.#pointers.get(entityRef) ?? [];
  }

  /** The names that all their applicants were refused. */
  refusedRefs(): string[] {
    return [...this.#sent.keys()].filter(ref => !this.#claims.has(ref));
  }

  /** The names that are asked for from namespaces named like one of the Groups. */
  refsNear(groups: ReadonlySet<string | undefined>): string[] {
    return [...this.#claims.keys(), ...this.#sent.keys()].filter(ref =>
      this.#applicantsFor(ref).some(({ claim }) =>
        groups.has(namesakeGroupOf(claim, this.settings)),
      ),
    );
  }

  override takeChangedRefs(): Set<string> {
    const due = this.#due;
    for (const ref of [...super.takeChangedRefs(), ...this.tenures.takeDue()])
      due.add(ref);
    const changed = new Set<string>();
    while (due.size > 0) {
      // Short names first: a longer one may be where they send someone.
      const refs = [...due].sort((a, b) => a.length - b.length);
      // Not `some`, so that every question is asked at once.
      if (refs.filter(ref => !this.#isKnown(ref)).length > 0) break;
      for (const ref of refs) {
        if (!this.#isKnown(ref)) continue;
        due.delete(ref);
        if (this.#settleName(ref)) changed.add(ref);
      }
    }
    return changed;
  }

  override entityRefs(): string[] {
    return [...this.#claims.keys()];
  }

  override claimsOn(entityRef: string): Claim[] {
    return [...(this.#claims.get(entityRef) ?? [])];
  }

  override claimBy(object: ObjectRef): Claim | undefined {
    return this.#placed.get(namespaceKey(object))?.get(object);
  }

  #applicantsFor(ref: string): Applicant[] {
    return [
      ...super.claimsOn(ref).map(claim => ({ claim, attempts: 0 })),
      ...this.#arrived.get(ref),
    ].sort((a, b) => byAge(a.claim, b.claim));
  }

  #isKnown(ref: string): boolean {
    const applicants = this.#applicantsFor(ref);
    const groups = applicants.flatMap(
      ({ claim }) => namesakeGroupOf(claim, this.settings) ?? [],
    );
    return applicants.length === 0 || this.known.knows([ref, ...groups]);
  }

  /** Returns whether its entity, or the files that it needs, may have changed. */
  #settleName(ref: string): boolean {
    const { known, settings, tenures } = this;
    const before = tenures.get(ref);
    const asking = this.#applicantsFor(ref);
    const registered = asking.length > 0 ? known.registered(ref) : undefined;
    const at = {
      before,
      registered,
      reservation: known.reservation(ref),
      files: known.files(),
      settings,
      now: tenures.now(),
    };
    const { parties, pointers, waiting } = hearClaims(
      asking.map(({ claim }) => claim),
      at,
      group => known.isGroup(group),
    );
    const contest = Contest.settle(parties, at);
    const { placed, sent, moved } = this.#allot(
      ref,
      asking.filter(({ claim }) => !waiting.has(leadOf(claim))),
      parties,
      contest,
    );
    tenures.set(ref, { ...contest.tenure, ...(sent.length > 0 && { moved }) });
    this.#send(ref, sent);
    const hasChanged = this.#place(ref, placed);
    const pointed = this.pointersOf(ref);
    if (pointers.length > 0) this.#pointers.set(ref, pointers);
    else this.#pointers.delete(ref);
    // Without claims, the name may have become free for a file's entity.
    return (
      hasChanged ||
      placed.length === 0 ||
      !areSame(pointed, pointers) ||
      before?.registered?.location !== registered?.location
    );
  }

  /** Puts each applicant on the name, or sends it to another. */
  #allot(ref: string, asking: Applicant[], parties: Party[], contest: Contest) {
    const byKey = new Map(parties.map(party => [party.key, party]));
    const placed: Claim[] = [];
    const sent: Applicant[] = [];
    const moved: Record<string, string> = {};
    for (const { claim: asked, attempts } of asking) {
      const party = byKey.get(leadOf(asked));
      // What `claims` forbids stays as a guest, for `admitClaims` to refuse and report.
      if (
        !party ||
        !mayClaim(this.settings.claims, contest.owner, asked.object)
      ) {
        placed.push({ ...asked, guest: true });
        continue;
      }
      const { tenant } = party;
      const claim = tenant === tenantOf(asked) ? asked : { ...asked, tenant };
      const standing = contest.standingOf(party);
      if (standing !== 'stranger') {
        placed.push(this.#asPlaced(claim, standing, contest));
        continue;
      }
      const earlier = contest.movedTo(party);
      // The file may turn out to name this very team.
      if ((!earlier && contest.isPending) || attempts >= MAX_ATTEMPTS) continue;
      const entityRef = earlier ?? nameInstead(party, attempts + 1);
      moved[party.key] = entityRef;
      sent.push({
        claim: { ...claim, entityRef, requested: claim.requested ?? ref },
        attempts: attempts + 1,
      });
    }
    return { placed, sent, moved };
  }

  #asPlaced(claim: Claim, standing: Standing, contest: Contest): Claim {
    // One without a team has agreed to nobody, and is anybody's guest.
    const isAlone = contest.isDeserted || undefined;
    const host = tenantOf(claim) || isAlone ? contest.owner : undefined;
    if (standing === 'guest') return { ...claim, guest: true, host, isAlone };
    if (standing === 'partner') return { ...claim, partner: true, host };
    if (!claim.requested || claim.follows) return claim;
    const problem = nameTaken(claim, this.settings);
    return { ...claim, problems: [problem, ...claim.problems] };
  }

  #send(ref: string, sent: Applicant[]): void {
    const previous = this.#sent.get(ref) ?? [];
    if (areSame(previous, sent)) return;
    for (const it of previous) this.#arrived.delete(it.claim.entityRef, it);
    for (const it of sent) this.#arrived.add(it.claim.entityRef, it);
    for (const it of [...previous, ...sent]) this.#due.add(it.claim.entityRef);
    if (sent.length > 0) this.#sent.set(ref, sent);
    else this.#sent.delete(ref);
  }

  #place(ref: string, claims: Claim[]): boolean {
    const previous = this.#claims.get(ref) ?? [];
    for (const claim of previous) {
      // The workload may be on its next name already.
      if (this.claimBy(claim.object) === claim) this.#setPlaced(claim.object);
    }
    for (const claim of claims) this.#setPlaced(claim.object, claim);
    if (claims.length > 0) this.#claims.set(ref, claims.slice());
    else this.#claims.delete(ref);
    return !areSame(previous, claims);
  }

  #setPlaced(object: ObjectRef, claim?: Claim): void {
    const key = namespaceKey(object);
    const placed = this.#placed.get(key) ?? new ObjectsByName<Claim>();
    placed.set(object, claim);
    if (placed.size > 0) this.#placed.set(key, placed);
    else this.#placed.delete(key);
  }
}
