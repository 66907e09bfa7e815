import {
  ANNOTATION_LOCATION,
  stringifyEntityRef,
} from '@backstage/catalog-model';
import { SetMap } from '../../collections';
import { isProtected } from '../components/admission';
import { byAge, declaredOwner, namespaceKeyOf } from '../components/precedence';
import type { Claim } from '../model';
import type { ClaimRule } from '../settings';
import { hasLapsed, type Reservation, type NameRecord } from '../tenancy/model';
import { tenantOf } from '../tenancy/tenant';
import type { NameRecords } from '../tenancy/NameRecords';
import { ownerOf } from './facts';
import type { Companion } from './plan';

/** A companion's file or, if it is generated, its namespace. */
function sourceOf({ entity, broughtBy }: Companion): string {
  return (
    entity.metadata.annotations?.[ANNOTATION_LOCATION] ??
    namespaceKeyOf(broughtBy)
  );
}

function isBeside(claim: Claim, { broughtBy }: Companion): boolean {
  const owner = declaredOwner(claim);
  return (
    namespaceKeyOf(claim) === namespaceKeyOf(broughtBy) &&
    (!owner || (declaredOwner(broughtBy) ?? owner) === owner)
  );
}

/** The companion entities that components bring along. The first team to bring one keeps its name. */
export class Offers {
  readonly #byRef = new SetMap<Companion>();

  constructor(
    private readonly rules: ClaimRule[],
    private readonly records: NameRecords,
    private readonly reservationOf: (ref: string) => Reservation | undefined,
  ) {}

  has(entityRef: string): boolean {
    return this.#byRef.has(entityRef);
  }

  /** Whether a companion asks for the name, or has had it. */
  concerns(entityRef: string): boolean {
    return this.has(entityRef) || !!this.records.get(entityRef)?.broughtBy;
  }

  /** Adds or withdraws companions, and returns their refs. */
  change(operation: 'add' | 'delete', offers: Companion[] = []): string[] {
    return offers.map(offer => {
      const ref = stringifyEntityRef(offer.entity);
      this.#byRef[operation](ref, offer);
      return ref;
    });
  }

  /**
   * @param claims - The claims of the workloads that run the entity, if any. Only a
   * file from their own namespace may then define it.
   */
  best(entityRef: string, claims: Claim[]): Companion | undefined {
    const record = this.#recordOf(entityRef);
    const merits = (offer: Companion) => [
      isProtected(this.rules, ownerOf(offer.entity)),
      offer.defined,
      record.owner !== undefined && this.#teamOf(offer) === record.owner,
      sourceOf(offer) === record.broughtBy,
    ];
    const beats = (a: Companion, b: Companion) => {
      const [ofA, ofB] = [merits(a), merits(b)];
      const at = ofA.findIndex((merit, index) => merit !== ofB[index]);
      return at < 0 ? byAge(a.broughtBy, b.broughtBy) < 0 : ofA[at];
    };
    let best: Companion | undefined;
    for (const offer of this.#byRef.get(entityRef)) {
      const isEligible =
        claims.length > 0
          ? claims.some(claim => isBeside(claim, offer))
          : !this.isRefused(offer);
      if (isEligible && (!best || beats(offer, best))) best = offer;
    }
    return best;
  }

  /** Whether the name is another team's. */
  isRefused(offer: Companion): boolean {
    const ref = stringifyEntityRef(offer.entity);
    const record = this.#recordOf(ref);
    if (record.holder ?? record.broughtBy)
      return (
        sourceOf(offer) !== record.broughtBy && !this.#mayTake(offer, record)
      );
    const reservation = this.reservationOf(ref);
    return (
      reservation !== undefined &&
      reservation.owner !== this.#teamOf(offer) &&
      !reservation.namespaces.includes(offer.broughtBy.object.namespace)
    );
  }

  /**
   * Notes who has the name of an entity that no workload runs. Returns the
   * components that offer it, if that has changed.
   */
  remember(entityRef: string): string[] {
    const { records } = this;
    const before = this.#recordOf(entityRef);
    const best = this.best(entityRef, []);
    if (best) {
      // Anyone can point at a file, so pointing at one does not take its names from their team.
      const owner = ownerOf(best.entity);
      const takes =
        !before.holder ||
        this.#mayTake(best, before) ||
        this.#teamOf(best) === owner;
      records.set(entityRef, {
        holder: takes ? this.#teamOf(best) : before.holder,
        owner,
        broughtBy: sourceOf(best),
        moved: before.moved,
        registered: before.registered,
      });
    } else if (before.broughtBy) {
      const leftAt = before.leftAt ?? records.now();
      records.set(entityRef, { ...before, leftAt });
    }
    const after = this.#recordOf(entityRef);
    return after.holder === before.holder && after.owner === before.owner
      ? []
      : Array.from(this.#byRef.get(entityRef), it => it.broughtBy.entityRef);
  }

  #recordOf(entityRef: string): NameRecord {
    const record = this.records.get(entityRef) ?? {};
    return hasLapsed(record, this.records.now())
      ? { moved: record.moved }
      : record;
  }

  #mayTake(offer: Companion, { holder, owner }: NameRecord): boolean {
    const team = this.#teamOf(offer);
    return (
      [holder, owner].includes(team) ||
      (isProtected(this.rules, ownerOf(offer.entity)) &&
        !isProtected(this.rules, owner))
    );
  }

  #teamOf({ broughtBy }: Companion): string {
    const record = this.records.get(broughtBy.entityRef);
    return (
      record?.holder ??
      tenantOf(broughtBy) ??
      record?.owner ??
      broughtBy.defaults.owner
    );
  }
}
