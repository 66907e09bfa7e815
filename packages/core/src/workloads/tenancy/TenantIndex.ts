import type { Entity } from '@backstage/catalog-model';
import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import { isSameJson, SetMap } from '../../collections';
import { keyInNamespace, namespaceKey, objectKey } from '../../kubernetes';
import { mayClaim } from '../components/admission';
import type { ComponentIndex } from '../components/ComponentIndex';
import { LastKnownIndex } from '../components/LastKnownIndex';
import { byAge } from '../components/precedence';
import type { CatalogFile } from '../entities/plan';
import type { Claim } from '../model';
import type { WorkloadSettings } from '../settings';
import { identifyClaimants } from './identifyClaimants';
import { NameResolution, type Role } from './NameResolution';
import type { Registered, Reservation } from './model';
import { alternativeName, nameTakenProblem } from './alternativeName';
import { groupsOf, leadOf, tenantOf, type Claimant } from './tenant';
import type { NameRecords } from './NameRecords';
import { redirectAdopted, type Redirect } from './redirectAdopted';
import { Selectors, selectorsOf } from './Selectors';

/** A workload that finds this many names taken makes no entity. */
const MAX_ATTEMPTS = 20;

/** What the catalog and other entity sources know of a name. */
export interface CatalogKnowledge {
  /** Whether the catalog has answered for all these refs. The others are queued to be asked. */
  knows(refs: string[]): boolean;
  registered(entityRef: string): Registered | undefined;
  isGroup(ref: string): boolean;
  reservation(entityRef: string): Reservation | undefined;
  files(): ReadonlyMap<string, CatalogFile>;
}

interface NameRequest {
  claim: Claim;
  /** How many names it has found taken. */
  attempts: number;
}

/**
 * The components as the catalog gets them: where teams ask for one name, the
 * first keeps it and the others are given their own. Names change only in
 * `takeChangedRefs`.
 */
export class TenantIndex extends LastKnownIndex {
  /** By entity ref. */
  readonly #claims = this.newMap<Claim>();
  /** By namespace: the entity ref of each workload. */
  readonly #placed = this.newMap<string>();
  /** The requests that were sent on to alternative names: by the name refused, and by the next one. */
  readonly #sent = new Map<string, NameRequest[]>();
  readonly #arrived = new SetMap<NameRequest>();
  readonly #fileClaims = new Map<string, Claim[]>();
  readonly #due = new Set<string>();
  /** The adopted claims that ask for another name than adoption gave them, by that one. */
  readonly #redirects = new Map<string, Map<string, Redirect>>();
  /** Their requests, by the same name. */
  readonly #redirected = new Map<string, NameRequest[]>();
  readonly #toRedirect = new Set<string>();
  #selectors = new Selectors();

  constructor(
    settings: WorkloadSettings,
    private readonly records: NameRecords,
    private readonly known: CatalogKnowledge,
    live?: ComponentIndex,
  ) {
    super(settings, live);
    for (const ref of records.workloadRefs()) this.#due.add(ref);
    if (settings.adoption.enabled) records.indexSeats(this.newMap());
  }

  /** To be called when what is known of a name has changed. */
  reconsider(entityRef: string): void {
    this.#due.add(entityRef);
    if (this.settings.adoption.enabled) this.#toRedirect.add(entityRef);
  }

  /** Takes the registered Components. Adoption leaves them the workloads that they find. */
  setRegistered(components: Entity[]): void {
    if (!this.settings.adoption.enabled) return;
    const selectors = selectorsOf(components);
    if (isSameJson(selectors, this.#selectors.all)) return;
    this.#selectors = new Selectors(selectors);
    for (const ref of super.entityRefs()) this.#toRedirect.add(ref);
  }

  /** The registered component that finds a workload, which adoption therefore leaves alone. */
  foundBy(object: ObjectRef): string | undefined {
    const asked = super.claimBy(object)?.entityRef ?? '';
    return this.#redirects.get(asked)?.get(objectKey(object))?.foundBy;
  }

  /** Whether names have yet to be settled, as when they wait for the catalog's answers. */
  get isWaiting(): boolean {
    return (
      this.#due.size + this.#toRedirect.size > 0 || this.records.hasReopened
    );
  }

  /** The names that workloads ask for or are sent to, whether or not they get them. */
  isAskedFor(entityRef: string): boolean {
    return this.#requestsFor(entityRef).length > 0;
  }

  /** The claims on a name whose files must be read to learn their team. */
  fileClaimsOn(entityRef: string): Claim[] {
    return this.#fileClaims.get(entityRef) ?? [];
  }

  /** The names that were asked for, and given to no workload. */
  refusedRefs(): string[] {
    return [...this.#sent.keys()].filter(ref => !this.claimsOn(ref).length);
  }

  /** The names whose claims' teams depend on one of the Groups. */
  refsDependingOn(groups: ReadonlySet<string | undefined>): string[] {
    const refs = [
      this.#claims.groups(),
      this.#sent.keys(),
      this.#redirects.keys(),
    ];
    return refs
      .flatMap(it => [...it])
      .filter(ref =>
        [
          ...this.claimsAskingFor(ref),
          ...this.#requestsFor(ref).map(it => it.claim),
        ].some(claim =>
          groupsOf(claim, this.settings).some(it => groups.has(it)),
        ),
      );
  }

  /** @param most - Settles only this many names, and leaves the rest waiting. */
  override takeChangedRefs(most = Infinity): Set<string> {
    const due = this.#due;
    for (const ref of super.takeChangedRefs()) this.reconsider(ref);
    for (const ref of this.records.takeDue()) due.add(ref);
    const changed = new Set<string>();
    // Redirects come first: settling a name without them would give up its seats.
    for (const ref of [...this.#toRedirect].slice(0, most)) this.#redirect(ref);
    if (this.#toRedirect.size > 0) return changed;
    for (let left = most; due.size > 0 && left > 0;) {
      // Short names first: a longer one may be the alternative to a shorter one.
      const refs = [...due].sort((a, b) => a.length - b.length).slice(0, left);
      left -= refs.length;
      // Not `some`, so that these names' questions are asked together.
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
    return [...this.#claims.groups()];
  }

  /** Those of instances too. */
  override claimsOn(entityRef: string): Claim[] {
    return [...this.#claims.group(entityRef).values()].sort(byAge);
  }

  override claimBy(object: ObjectRef): Claim | undefined {
    const ref = this.entityRefOf(object);
    return ref ? this.#claims.get(ref, objectKey(object)) : undefined;
  }

  override entityRefOf(object: ObjectRef): string | undefined {
    return this.#placed.get(namespaceKey(object), keyInNamespace(object));
  }

  #requestsFor(ref: string): NameRequest[] {
    const redirects = this.#redirects.get(ref);
    return this.claimsAskingFor(ref)
      .filter(claim => !redirects?.has(objectKey(claim.object)))
      .map(claim => ({ claim, attempts: 0 }))
      .concat(...this.#arrived.get(ref))
      .sort((a, b) => byAge(a.claim, b.claim));
  }

  #groupsOf(claims: Claim[]): string[] {
    return claims.flatMap(it => groupsOf(it, this.settings));
  }

  #redirect(ref: string): void {
    const claims = this.claimsAskingFor(ref);
    const selectors = this.#selectors;
    if (selectors.all.length > 0 && !this.known.knows(this.#groupsOf(claims)))
      return;
    this.#toRedirect.delete(ref);
    const redirects = redirectAdopted(claims, {
      settings: this.settings,
      records: this.records,
      selectors,
      labelsOf: ({ object }) => this.declarationOf(object)?.labels ?? {},
      isGroup: group => this.known.isGroup(group),
    });
    if (isSameJson([...redirects], [...(this.#redirects.get(ref) ?? [])]))
      return;
    if (redirects.size > 0) this.#redirects.set(ref, redirects);
    else this.#redirects.delete(ref);
    const requests = [...redirects.values()].flatMap(({ claim }) =>
      claim ? { claim, attempts: 0 } : [],
    );
    this.#send(this.#redirected, ref, requests);
    this.#due.add(ref);
  }

  #isKnown(ref: string): boolean {
    const requests = this.#requestsFor(ref);
    const groups = this.#groupsOf(requests.map(it => it.claim));
    return requests.length === 0 || this.known.knows([ref, ...groups]);
  }

  /** Returns whether its entity, or the files that it needs, may have changed. */
  #settleName(ref: string): boolean {
    const { known, settings, records } = this;
    const before = records.get(ref);
    const asking = this.#requestsFor(ref);
    const registered = asking.length > 0 ? known.registered(ref) : undefined;
    const at = {
      before,
      registered,
      reservation: known.reservation(ref),
      files: known.files(),
      settings,
      now: records.now(),
    };
    const { claimants, fileClaims, waiting } = identifyClaimants(
      asking.map(({ claim }) => claim),
      at,
      group => known.isGroup(group),
    );
    const resolution = NameResolution.settle(claimants, at);
    const { placed, sent, moved } = this.#assign(
      ref,
      asking.filter(({ claim }) => !waiting.has(leadOf(claim))),
      claimants,
      resolution,
    );
    records.set(ref, {
      ...resolution.record,
      ...(sent.length > 0 && { moved }),
    });
    this.#send(this.#sent, ref, sent);
    const hasChanged = this.#place(ref, placed);
    const previousFileClaims = this.fileClaimsOn(ref);
    if (fileClaims.length > 0) this.#fileClaims.set(ref, fileClaims);
    else this.#fileClaims.delete(ref);
    // Without claims, the name may have become free for a file's entity.
    return (
      hasChanged ||
      placed.length === 0 ||
      !isSameJson(previousFileClaims, fileClaims) ||
      before?.registered?.location !== registered?.location
    );
  }

  /** Gives each workload the name, or sends it on to an alternative one. */
  #assign(
    ref: string,
    asking: NameRequest[],
    claimants: Claimant[],
    resolution: NameResolution,
  ) {
    const byKey = new Map(claimants.map(claimant => [claimant.key, claimant]));
    const placed: Claim[] = [];
    const sent: NameRequest[] = [];
    const moved: Record<string, string> = {};
    for (const { claim: asked, attempts } of asking) {
      const claimant = byKey.get(leadOf(asked));
      // What `claims` forbids stays as a guest, for `admitClaims` to refuse and report.
      // So does the rest of a service that a selector has found.
      if (
        !claimant ||
        !mayClaim(this.settings.claims, resolution.owner, asked.object)
      ) {
        placed.push({ ...asked, guest: true });
        continue;
      }
      const { tenant } = claimant;
      const claim = tenant === tenantOf(asked) ? asked : { ...asked, tenant };
      const role = resolution.roleOf(claimant);
      if (role !== 'stranger') {
        placed.push(this.#asPlaced(claim, role, resolution));
        continue;
      }
      const earlier = resolution.movedTo(claimant);
      // The file may turn out to name this very team.
      if ((!earlier && resolution.isPending) || attempts >= MAX_ATTEMPTS)
        continue;
      const entityRef =
        earlier ??
        alternativeName(
          claimant,
          attempts + 1,
          resolution.otherSystemOf(claimant),
        );
      moved[claimant.key] = entityRef;
      sent.push({
        claim: { ...claim, entityRef, requested: claim.requested ?? ref },
        attempts: attempts + 1,
      });
    }
    return { placed, sent, moved };
  }

  #asPlaced(claim: Claim, role: Role, resolution: NameResolution): Claim {
    // A workload without a team has named no owner, so it stays a guest if the owner changes.
    const isAlone = resolution.hasOnlyGuests || undefined;
    const host = tenantOf(claim) || isAlone ? resolution.owner : undefined;
    if (role === 'guest') return { ...claim, guest: true, host, isAlone };
    if (role === 'partner') return { ...claim, partner: true, host };
    if (!claim.requested || claim.follows) return claim;
    const problem = nameTakenProblem(claim, this.settings);
    return { ...claim, problems: [problem, ...claim.problems] };
  }

  #send(
    from: Map<string, NameRequest[]>,
    ref: string,
    sent: NameRequest[],
  ): void {
    const previous = from.get(ref) ?? [];
    if (isSameJson(previous, sent)) return;
    for (const it of previous) this.#arrived.delete(it.claim.entityRef, it);
    for (const it of sent) this.#arrived.add(it.claim.entityRef, it);
    for (const it of [...previous, ...sent]) this.#due.add(it.claim.entityRef);
    if (sent.length > 0) from.set(ref, sent);
    else from.delete(ref);
  }

  #place(ref: string, claims: Claim[]): boolean {
    const left = new Map(this.#claims.group(ref));
    let hasChanged = false;
    for (const claim of claims) {
      const key = objectKey(claim.object);
      if (!isSameJson(left.get(key), claim)) {
        this.#claims.set(ref, key, claim);
        hasChanged = true;
      }
      left.delete(key);
      if (this.entityRefOf(claim.object) !== ref)
        this.#setPlaced(claim.object, ref);
    }
    for (const [key, { object }] of left) {
      this.#claims.set(ref, key, undefined);
      // The workload may be on its next name already.
      if (this.entityRefOf(object) === ref) this.#setPlaced(object, undefined);
    }
    return hasChanged || left.size > 0;
  }

  #setPlaced(object: ObjectRef, ref: string | undefined): void {
    this.#placed.set(namespaceKey(object), keyInNamespace(object), ref);
  }
}
