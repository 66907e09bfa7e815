import { isProtected, mayClaim, ruleCovers } from '../components/admission';
import type { CatalogFile } from '../entities/plan';
import type { WorkloadSettings } from '../settings';
import {
  hasLapsed,
  type Registered,
  type Reservation,
  type TenantSource,
  type Tenure,
} from './model';
import type { Party } from './tenant';
import { wordOf, type Word } from './word';

/**
 * A member has a say in the entity, and a partner too, but for its owner and
 * file. A guest only shows on it. A stranger needs another name.
 */
export type Standing = 'member' | 'partner' | 'guest' | 'stranger';

export interface Circumstances {
  before: Tenure | undefined;
  registered: Registered | undefined;
  reservation: Reservation | undefined;
  files: ReadonlyMap<string, CatalogFile>;
  settings: WorkloadSettings;
  now: number;
}

const STRENGTH: TenantSource[] = ['nobody', 'workload', 'namespace'];

const stronger = (a: TenantSource, b: TenantSource = a) =>
  STRENGTH.indexOf(a) >= STRENGTH.indexOf(b) ? a : b;

const isAdopted = ({ claim }: Party) => claim.linkedBy === 'adoption';

const namespaceOf = ({ claim }: Party) => claim.object.namespace;

/** A file that cannot be read may be any team's, so only the same file, or none, is a sign of the same team. */
function mayBeKin(unsure: Party, other: Party): boolean {
  const url = other.claim.own.catalogUrl;
  return url === undefined
    ? namespaceOf(unsure) === namespaceOf(other)
    : url === unsure.claim.own.catalogUrl;
}

/** Equal for the workloads of one team. Those without one go by their namespace. */
const teamKey = (party: Party) =>
  party.tenant ? `${party.tenant} ${party.voice}` : namespaceOf(party);

/** What counts of the stored tenure, now that time has passed or a registration has gone. */
function stillStanding(
  parties: Party[],
  { before = {}, registered, now }: Circumstances,
): Tenure {
  if (hasLapsed(before, now)) return { moved: before.moved };
  const { predecessor, seats = {} } = before;
  if (registered || !predecessor || Object.keys(seats).length > 0)
    return before;
  const moved = { ...before.moved };
  for (const { tenant, key } of parties)
    if (tenant === predecessor) delete moved[key];
  return { holder: predecessor, moved };
}

/**
 * Settles one name among the workloads that ask for it. A team's workload is on
 * another team's entity only by its own word, and has a say only by theirs.
 *
 * The **holder** is the tenant that has the name. The **owner** is whom it gives
 * the entity to, which is usually itself. Its **own** workloads have **seats**,
 * which are stored. The constructor takes three steps: find the holder, find its
 * own workloads, and see whether an **heir** takes over. `standingOf` then
 * judges all the others.
 */
export class Contest {
  readonly #before: Tenure;
  /** Those with a seat, then those that chose this very name, then the oldest. */
  readonly #ranked: Party[];
  readonly #movedTeams = new Map<string, string>();
  readonly #seats: Map<string, TenantSource>;
  #holder?: string;
  /** The holder's own workloads. */
  #own = new Set<Party>();
  #word: Word;

  /** Takes the parties oldest first. */
  static settle(parties: Party[], at: Circumstances): Contest {
    const first = new Contest(parties, at);
    if (parties.length < 2 || first.owner === at.before?.owner) return first;
    // Who belongs depends on the stored owner, and a restart must find nothing to change.
    const before = { ...first.tenure, moved: first.#before.moved };
    return new Contest(parties, { ...at, before });
  }

  private constructor(
    private readonly parties: Party[],
    private readonly at: Circumstances,
  ) {
    this.#before = stillStanding(parties, at);
    this.#holder = this.#before.holder;
    this.#seats = new Map(Object.entries(this.#before.seats ?? {}));
    for (const party of parties) {
      const ref = this.#before.moved?.[party.key];
      if (ref) this.#movedTeams.set(teamKey(party), ref);
    }
    // A name that nobody chose, on a workload that nobody owns, is no one's to keep.
    if (parties.some(it => !isAdopted(it) && !this.movedTo(it))) {
      for (const party of parties)
        if (isAdopted(party) && !party.tenant) this.#seats.delete(party.key);
    }
    const order = new Map([...this.#seats.keys()].map((key, i) => [key, i]));
    const rank = (party: Party) =>
      order.get(party.key) ??
      order.size +
        Number(isAdopted(party)) +
        2 * Number(party.claim.requested !== undefined);
    this.#ranked = parties.toSorted((a, b) => rank(a) - rank(b));

    this.#findHolder();
    this.#word = this.#findOwn();
    const heir = this.#heir();
    if (heir) {
      if (this.#holder) this.#seats.clear();
      this.#holder = heir;
      this.#word = this.#findOwn();
    }
  }

  get owner(): string | undefined {
    const isKnown = this.#own.size > 0 && !this.#word.isPending;
    return (
      this.at.registered?.owner ??
      (isKnown ? undefined : this.#before.owner) ??
      this.#word.owner ??
      this.#holder
    );
  }

  /** Whether the holder's file has yet to say who owns the entity. */
  get isPending(): boolean {
    return this.#word.isPending && !this.at.registered;
  }

  /** Whether nothing but guests is left of the entity, whose name waits for its holder. */
  get isDeserted(): boolean {
    const { registered, reservation } = this.at;
    const isDefined = registered ?? reservation ?? this.#before.broughtBy;
    return this.#own.size === 0 && !isDefined;
  }

  /** The name that a party, or its team, was given before. */
  movedTo(party: Party): string | undefined {
    return (
      this.#before.moved?.[party.key] ?? this.#movedTeams.get(teamKey(party))
    );
  }

  standingOf(party: Party): Standing {
    if (this.#own.has(party)) return 'member';
    const { claim, tenant, voice } = party;
    const { registered, settings } = this.at;
    const { owner } = this;
    if (
      settings.claims.some(
        rule => rule.owner === owner && ruleCovers(rule, claim.object),
      )
    )
      return 'member';
    if (!tenant)
      return this.movedTo(party) || isAdopted(party) || party.isUnsure
        ? 'stranger'
        : 'guest';

    // The holder can name any owner, so that alone brings back nobody who has left.
    const wasMoved = this.#before.moved?.[party.key] !== undefined;
    const hosts = wasMoved ? [this.#holder] : [this.#holder, owner];
    const namesHost = voice !== tenant && hosts.includes(voice);
    const sharedWith = registered?.sharedWith ?? this.#word.sharedWith;
    const isShared =
      sharedWith.includes(tenant) &&
      (namesHost ||
        claim.own.sharedWith?.some(it => it !== tenant && hosts.includes(it)));
    if (isShared) return 'partner';
    const namesFile =
      !wasMoved && owner !== tenant && this.#isOwnerIn(claim.own.catalogUrl);
    // In a shared Namespace, it could as well name the owner and be believed.
    if (namesFile && party.source !== 'namespace') return 'member';
    return (namesHost && voice === owner) || namesFile ? 'guest' : 'stranger';
  }

  /** What is to be remembered, apart from who was moved. */
  get tenure(): Tenure {
    const { registered, now } = this.at;
    const seats = this.#ranked
      .filter(party => this.#own.has(party))
      .map(({ key, source }) => [key, stronger(source, this.#seats.get(key))]);
    const isVacant = seats.length === 0 && !registered;
    const { broughtBy, leftAt } = this.#before;
    if (isVacant && !this.#before.holder && !this.#before.owner) return {};
    return {
      holder: this.#holder ?? (isVacant ? this.owner : undefined),
      owner: this.owner,
      registered,
      predecessor: registered && this.#predecessor,
      ...(isVacant
        ? {
            broughtBy,
            seats: this.#before.seats,
            leftAt: leftAt ?? (broughtBy ? undefined : now),
          }
        : { seats: Object.fromEntries(seats) }),
    };
  }

  get #predecessor(): string | undefined {
    const { registered, predecessor, holder, seats } = this.#before;
    const isSame = registered?.location === this.at.registered?.location;
    if (isSame) return predecessor;
    return predecessor ?? (seats && holder);
  }

  /** Anyone can point at a file, so it counts only if the owner is read from it. */
  #isOwnerIn(url: string | undefined): boolean {
    const { catalogUrl, isFromFile, owner } = this.#word;
    return (
      url !== undefined &&
      (`url:${url}` === this.at.registered?.location ||
        (url === catalogUrl && isFromFile && owner === this.owner))
    );
  }

  /** Whether the seats pass to whichever owner the registered entity now names. */
  #trusts({ location }: Registered): boolean {
    const { registered, predecessor } = this.#before;
    const namesIt = ({ key, claim }: Party) =>
      this.#seats.has(key) && `url:${claim.own.catalogUrl}` === location;
    return (
      (registered?.location === location && !predecessor) ||
      this.parties.some(namesIt)
    );
  }

  /** A seat that was taken on weaker evidence than there is now may have been a mistake. */
  #keepsSeat({ key, source }: Party): boolean {
    const seat = this.#seats.get(key);
    return seat !== undefined && stronger(seat, source) === seat;
  }

  #findHolder(): void {
    const { registered, reservation, settings } = this.at;
    const before = this.#before;
    if (registered) {
      const isSameTeam = [before.holder, before.owner].includes(
        registered.owner,
      );
      if (!isSameTeam && !this.#trusts(registered)) this.#seats.clear();
      this.#holder = registered.owner;
      return;
    }
    const rules = settings.claims;
    const champion = this.#ranked.find(it => isProtected(rules, it.tenant));
    if (champion && !isProtected(rules, this.#holder)) {
      this.#seats.clear();
      this.#holder = champion.tenant;
      return;
    }
    if (this.#holder && this.parties.some(it => it.tenant === this.#holder))
      return;

    const seated = this.#ranked.filter(it => this.#seats.has(it.key));
    if (seated.length > 0) {
      const successor = this.#holder ? seated.find(it => it.tenant) : seated[0];
      this.#holder = successor?.tenant ?? this.#holder;
    } else if (!this.#holder) {
      const founder = this.#ranked.find(
        it => !this.movedTo(it) && this.#mayFound(it),
      );
      this.#holder = founder ? founder.tenant : reservation?.owner;
    }
  }

  #mayFound({ claim, tenant }: Party): boolean {
    const { reservation } = this.at;
    return (
      !reservation ||
      tenant === reservation.owner ||
      reservation.namespaces.includes(claim.object.namespace)
    );
  }

  #findOwn(): Word {
    const { files, settings } = this.at;
    const kept = this.#ranked.filter(party => this.#keepsSeat(party));
    const teams = new Set([this.#holder, ...kept.map(party => party.tenant)]);
    const ofTeams = this.#ranked.filter(
      party => party.tenant !== undefined && teams.has(party.tenant),
    );
    const first = ofTeams.find(party => !this.movedTo(party));
    const voices = new Set([
      this.at.registered?.owner ?? this.#before.owner,
      ...(kept.length > 0 ? kept : [first]).map(party => party?.voice),
    ]);
    // In a Namespace that its owner shares out, workloads tell their teams apart themselves.
    const isOfSameTeam = (party: Party) =>
      party.voice === party.tenant ||
      voices.has(party.voice) ||
      (voices.has(party.tenant) && !this.movedTo(party));
    this.#own = new Set([...kept, ...ofTeams.filter(isOfSameTeam)]);
    this.#addOwnerless();
    return wordOf(
      this.parties.filter(it => this.#own.has(it)).map(it => it.claim),
      files,
      settings,
    );
  }

  /** Takes in the workloads without an owner that no team's can be mistaken for. */
  #addOwnerless(): void {
    const { registered, settings } = this.at;
    const own = this.#own;
    const namespaces = new Set([...own].map(namespaceOf));
    const owners = new Set(
      [...own].map(it => it.tenant ?? it.claim.defaults.owner),
    );
    // Among shared Namespaces, a workload could as well name the owner and be believed.
    const isAllShared = [...own].every(it => it.source !== 'namespace');
    const isDefined = Boolean(registered ?? this.#before.broughtBy);
    const belongs = (party: Party) => {
      if (party.isUnsure && own.size > 0)
        return (
          `url:${party.claim.own.catalogUrl}` === registered?.location ||
          [...own].some(it => mayBeKin(party, it))
        );
      if (namespaces.has(namespaceOf(party))) return true;
      if (this.movedTo(party)) return false;
      if (this.#holder && this.#holder === settings.defaultOwner) return true;
      if (isDefined) return isAllShared;
      if (own.size === 0) return !this.#holder && this.#mayFound(party);
      // Nobody chose an adopted name, so it says nothing of who is meant.
      return isAdopted(party)
        ? owners.has(party.claim.defaults.owner)
        : isAllShared;
    };
    for (const party of this.#ranked) {
      const { object, defaults } = party.claim;
      const isAllowed = mayClaim(settings.claims, this.#holder, object);
      if (party.tenant || !isAllowed || !belongs(party)) continue;
      own.add(party);
      namespaces.add(object.namespace);
      owners.add(defaults.owner);
    }
  }

  /** The owner that the config gives a workload without one. */
  #defaultOwnerOf({ claim }: Party): string | undefined {
    return claim.linkedBy === 'terasky'
      ? claim.defaults.owner
      : this.at.settings.defaultOwner;
  }

  /**
   * The team that takes the name over: the one that all of the holder's
   * workloads call the owner, or the first to come while nobody has one.
   */
  #heir(): string | undefined {
    if (this.at.registered || this.isPending) return undefined;
    const { owner } = this;
    const own = [...this.#own];
    const newcomers = this.#ranked.filter(
      party => party.tenant && !this.#own.has(party) && !this.movedTo(party),
    );
    if (!owner) {
      const namespaces = new Set(own.map(namespaceOf));
      const stewards = own.flatMap(it => this.#defaultOwnerOf(it) ?? []);
      const isKin = (party: Party) =>
        namespaces.has(namespaceOf(party)) ||
        (!isAdopted(party) && stewards.every(it => it === party.tenant));
      return newcomers.find(
        party =>
          this.#mayFound(party) &&
          isKin(party) &&
          own.every(it => !it.isUnsure || mayBeKin(it, party)),
      )?.tenant;
    }
    const isGiven =
      this.#word.isFromFile ||
      own.every(({ voice }) => (voice ?? owner) === owner);
    const isAsked = newcomers.some(
      it => it.tenant === owner && it.voice === owner,
    );
    return owner !== this.#holder && isGiven && isAsked ? owner : undefined;
  }
}
