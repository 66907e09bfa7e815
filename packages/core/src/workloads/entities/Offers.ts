import {
  ANNOTATION_LOCATION,
  stringifyEntityRef,
} from '@backstage/catalog-model';
import {
  isSameJson,
  SetMap,
  type GroupedMap,
  type NewMap,
} from '../../collections';
import { isProtected } from '../components/admission';
import { byAge, declaredOwner, namespaceKeyOf } from '../components/precedence';
import type { Claim } from '../model';
import { kindOfRef } from '../names';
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
  /** Those from files. */
  readonly #defined = new SetMap<Companion>();
  /** By their ref, then by their component's. There may be one for each component. */
  readonly #generated: GroupedMap<Companion[]>;
  /** The refs of those, by their component's. */
  readonly #generatedRefs: GroupedMap<string[]>;

  constructor(
    private readonly rules: ClaimRule[],
    private readonly records: NameRecords,
    private readonly reservationOf: (ref: string) => Reservation | undefined,
    newMap: NewMap,
  ) {
    this.#generated = newMap();
    this.#generatedRefs = newMap();
  }

  has(entityRef: string): boolean {
    const [generated] = this.#generated.keys(entityRef);
    return generated !== undefined || this.#defined.has(entityRef);
  }

  /** Whether a companion asks for the name, or has had it. */
  concerns(entityRef: string): boolean {
    return this.has(entityRef) || !!this.records.get(entityRef)?.broughtBy;
  }

  /** Adds or withdraws companions from files, and returns their refs. */
  change(operation: 'add' | 'delete', offers: Companion[] = []): string[] {
    return offers.map(offer => {
      const ref = stringifyEntityRef(offer.entity);
      this.#defined[operation](ref, offer);
      return ref;
    });
  }

  /** Replaces the companions that are generated for a component, and returns the refs for which that is a change. */
  generate(componentRef: string, offers: Companion[]): string[] {
    const byRef = Map.groupBy(offers, it => stringifyEntityRef(it.entity));
    const before = this.#generatedRefs.get('', componentRef) ?? [];
    const changed = [...new Set([...before, ...byRef.keys()])].filter(
      ref =>
        !isSameJson(this.#generated.get(ref, componentRef), byRef.get(ref)),
    );
    for (const ref of changed)
      this.#generated.set(ref, componentRef, byRef.get(ref));
    const refs = byRef.size > 0 ? [...byRef.keys()] : undefined;
    if (changed.length > 0) this.#generatedRefs.set('', componentRef, refs);
    return changed;
  }

  /**
   * @param claims - The claims of the workloads that run the entity, if any. Only a
   * file from their own namespace may then define it. Any file of its team may define a Resource.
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
    const isOwnResource = (offer: Companion) =>
      kindOfRef(entityRef) === 'resource' &&
      this.#teamOf(offer) === record.holder;
    let best: Companion | undefined;
    for (const offer of this.#offersOf(entityRef)) {
      const isEligible =
        claims.length > 0
          ? claims.some(claim => isBeside(claim, offer)) || isOwnResource(offer)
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
      : this.#offersOf(entityRef).map(it => it.broughtBy.entityRef);
  }

  #offersOf(entityRef: string): Companion[] {
    const generated = [...this.#generated.group(entityRef).values()];
    return [...this.#defined.values(entityRef), ...generated.flat()];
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
