import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import type { Problem } from '@capstan-gitops/backstage-plugin-capstan-common';
import { namespaceRefOf } from '../../kubernetes';
import { admitClaims } from '../components/admission';
import type { ComponentIndex } from '../components/ComponentIndex';
import { statementsOn } from '../components/precedence';
import { isOfWorkload, type Claim } from '../model';
import type { WorkloadSettings } from '../settings';
import type { CatalogKnowledge } from '../tenancy/TenantIndex';
import type { NameRecords } from '../tenancy/NameRecords';
import { bareComponent } from './derive';
import { ownerOf, type ComponentFacts } from './facts';
import { Offers } from './Offers';
import {
  planComponent,
  type CatalogFile,
  type Companion,
  type ComponentPlan,
} from './plan';

/** What the catalog should hold under one ref. */
export interface PlannedEntity {
  /** To be provided unless something else has registered the ref. */
  entity?: Entity;
  /** Whether the entity is made from annotations, and not from a file. */
  isDerived?: boolean;
  /** To be added to the entity, whoever provides it. */
  facts?: ComponentFacts;
}

type Files = ReadonlyMap<string, CatalogFile>;

const NO_FILES: Files = new Map();

/**
 * Joins all components' plans into one entity for each ref. A plan is made each
 * time that it is needed: keeping one for each component would cost more memory
 * than the workloads themselves.
 */
export class ComponentEntities {
  /** Only for the components that have a file. */
  readonly #extras = new Map<
    string,
    { files: Files; companions: Companion[] }
  >();
  readonly #offers: Offers;
  readonly #touched = new Set<string>();

  constructor(
    private readonly settings: WorkloadSettings,
    private readonly index: Pick<ComponentIndex, 'claimsOn' | 'newMap'>,
    private readonly nameRecords: NameRecords,
    private readonly known: Pick<
      CatalogKnowledge,
      'registered' | 'reservation'
    > & { isUnknownOwner(owner: string): boolean },
  ) {
    this.#offers = new Offers(
      settings.claims,
      nameRecords,
      ref => known.reservation(ref),
      index.newMap,
    );
  }

  /** To be called when a component's claims or files have changed. */
  update(entityRef: string, files: Files): void {
    const before = this.#extras.get(entityRef)?.companions;
    const claims = this.index.claimsOn(entityRef);
    const companions = claims.some(it => files.size > 0 || it.generatedSystem)
      ? planComponent(claims, files, this.settings).companions
      : [];
    const defined = companions.filter(it => it.defined);
    // A registered component says for itself which System it is in.
    const generated = companions.filter(
      it =>
        !it.defined &&
        (it.broughtBy.linkedBy === 'terasky' ||
          !this.known.registered(entityRef)),
    );
    if (claims.length > 0 && files.size > 0)
      this.#extras.set(entityRef, { files, companions: defined });
    else this.#extras.delete(entityRef);
    for (const ref of [
      entityRef,
      ...this.#offers.change('delete', before),
      ...this.#offers.change('add', defined),
      ...this.#offers.generate(entityRef, generated),
    ])
      this.#touched.add(ref);
  }

  /** Settles the names of companion entities. Returns the refs that the updates may have changed. */
  takeChangedRefs(): string[] {
    const touched = [...this.#touched];
    this.#touched.clear();
    const offerers = touched
      .filter(ref => this.#offers.concerns(ref) && !this.#planOf(ref)?.entity)
      .flatMap(ref => this.#offers.remember(ref));
    return touched.concat(offerers);
  }

  /** The owner of a component that is made from annotations. */
  derivedOwner(entityRef: string): string | undefined {
    if (this.#extras.has(entityRef) || this.#offers.has(entityRef)) {
      const { entity, isDerived } = this.get(entityRef) ?? {};
      return isDerived ? ownerOf(entity!) : undefined;
    }
    // Every audit asks this of every component, so no entity is built for it.
    const claims = this.index.claimsOn(entityRef);
    const { owner, guests } = admitClaims(claims, this.settings);
    const bare = !owner && bareComponent(guests);
    return bare ? ownerOf(bare) : owner;
  }

  /** The entity to provide and, if it is a companion, the workload that brings it. */
  sourceOf(entityRef: string): { entity?: Entity; broughtBy?: Claim } {
    const plan = this.#planOf(entityRef);
    const { entity = plan?.entity, broughtBy } =
      this.#bestOffer(entityRef, plan) ?? {};
    return { entity, broughtBy };
  }

  get(entityRef: string): PlannedEntity | undefined {
    const plan = this.#planOf(entityRef);
    const offered = this.#bestOffer(entityRef, plan)?.entity;
    if (!plan) return offered && { entity: offered };

    const owner =
      plan.entity && !plan.defined && !offered
        ? ownerOf(plan.entity)
        : undefined;
    const problems = [
      ...plan.problems,
      ...(owner && plan.claims.length > 0 && this.known.isUnknownOwner(owner)
        ? [this.#unknownOwner(owner, plan.claims)]
        : []),
      ...plan.companions.flatMap(it => this.#takenName(it) ?? []),
    ];
    const registered = this.known.registered(entityRef);
    const cameSecond =
      registered && this.nameRecords.get(entityRef)?.predecessor !== undefined;
    return {
      entity: offered ?? plan.entity,
      isDerived: owner !== undefined,
      facts: {
        claims: this.index.claimsOn(entityRef),
        problems,
        registeredAt: registered?.location,
        registeredFor: cameSecond ? registered?.owner : undefined,
      },
    };
  }

  #planOf(entityRef: string): ComponentPlan | undefined {
    const claims = this.index.claimsOn(entityRef);
    const files = this.#extras.get(entityRef)?.files ?? NO_FILES;
    return claims.length > 0
      ? planComponent(claims, files, this.settings)
      : undefined;
  }

  #bestOffer(entityRef: string, plan?: ComponentPlan): Companion | undefined {
    if (plan?.defined || !this.#offers.has(entityRef)) return undefined;
    const claims = plan?.claims.filter(claim => !claim.partner);
    return this.#offers.best(entityRef, claims ?? []);
  }

  /** A refused Component is no problem: a file may well list components that run elsewhere. */
  #takenName(offer: Companion): Problem | undefined {
    const { entity, defined, broughtBy } = offer;
    const isComponent = entity.kind.toLowerCase() === 'component';
    if (!defined || isComponent || !this.#offers.isRefused(offer))
      return undefined;
    return {
      type: 'name-taken',
      object: broughtBy.object,
      annotation: `${this.settings.annotationPrefix}/catalog-url`,
      message: `Another team had the name ${stringifyEntityRef(entity)} first, so the file's entity of that name is left out.`,
      fix: 'Give it another name.',
    };
  }

  #unknownOwner(owner: string, claims: Claim[]): Problem {
    const annotation = `${this.settings.annotationPrefix}/owner`;
    const statement = statementsOn('owner', claims).find(
      ({ value }) => value === owner,
    );
    const claim = statement?.claim ?? claims[0];
    const { object } = claim;
    const place = object.namespace
      ? `the ${isOfWorkload(claim) ? 'workload' : 'instance'} or its Namespace`
      : 'the instance';
    return {
      type: 'unknown-owner',
      object:
        statement?.inherited && object.namespace
          ? namespaceRefOf(object)
          : object,
      annotation,
      message: statement
        ? `The owner ${owner} is not in the catalog.`
        : `No owner is set, and the default, ${owner}, is not in the catalog.`,
      fix: `Set ${annotation} on ${place} to an existing Group, or add that one to the catalog.`,
    };
  }
}
