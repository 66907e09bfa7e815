import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import type { Problem } from '@capstan-gitops/backstage-plugin-capstan-common';
import { statementsOn } from '../components/precedence';
import type { Claim } from '../model';
import type { WorkloadSettings } from '../settings';
import type { CatalogKnowledge } from '../tenancy/TenantIndex';
import type { Tenures } from '../tenancy/Tenures';
import { ownerOf, type ComponentFacts } from './facts';
import { Offers } from './Offers';
import {
  planComponent,
  type CatalogFile,
  type Companion,
  type ComponentPlan,
} from './plan';

/**
 * What the catalog should hold under one ref.
 *
 * @public
 */
export interface Wanted {
  /** To be provided unless something else has registered the ref. */
  entity?: Entity;
  /** To be added to the entity, whoever provides it. */
  facts?: ComponentFacts;
}

/**
 * Joins all components' plans into one entity for each ref.
 *
 * @public
 */
export class WantedEntities {
  readonly #components = new Map<
    string,
    { plan: ComponentPlan; allClaims: Claim[] }
  >();
  readonly #offers: Offers;
  readonly #touched = new Set<string>();

  constructor(
    private readonly settings: WorkloadSettings,
    private readonly tenures: Tenures,
    private readonly known: Pick<
      CatalogKnowledge,
      'registered' | 'reservation'
    > & { isUnknownOwner(owner: string): boolean },
  ) {
    this.#offers = new Offers(settings.claims, tenures, ref =>
      known.reservation(ref),
    );
  }

  /** Replaces a component's claims. */
  update(
    entityRef: string,
    allClaims: Claim[],
    files: ReadonlyMap<string, CatalogFile>,
  ): void {
    const before = this.#components.get(entityRef)?.plan;
    const plan =
      allClaims.length > 0
        ? planComponent(allClaims, files, this.settings)
        : undefined;
    if (plan) this.#components.set(entityRef, { allClaims, plan });
    else this.#components.delete(entityRef);
    for (const ref of [
      entityRef,
      ...this.#offers.change('delete', before?.companions),
      ...this.#offers.change('add', plan?.companions),
    ])
      this.#touched.add(ref);
  }

  /** Settles the names of what comes along. Returns the refs that the updates may have changed. */
  takeChangedRefs(): string[] {
    const touched = [...this.#touched];
    this.#touched.clear();
    const offerers = touched
      .filter(ref => !this.#components.get(ref)?.plan.entity)
      .flatMap(ref => this.#offers.remember(ref));
    return [...touched, ...offerers];
  }

  /** The owner of a component that is made from annotations. */
  derivedOwner(entityRef: string): string | undefined {
    const plan = this.#components.get(entityRef)?.plan;
    const isDerived =
      plan?.entity && !plan.defined && !this.#bestOffer(entityRef);
    return isDerived ? ownerOf(plan.entity!) : undefined;
  }

  /** The entity to provide and, if it only comes along, the workload that brings it. */
  sourceOf(entityRef: string): { entity?: Entity; broughtBy?: Claim } {
    const { entity = this.#components.get(entityRef)?.plan.entity, broughtBy } =
      this.#bestOffer(entityRef) ?? {};
    return { entity, broughtBy };
  }

  get(entityRef: string): Wanted | undefined {
    const component = this.#components.get(entityRef);
    const offered = this.#bestOffer(entityRef)?.entity;
    if (!component) return offered && { entity: offered };

    const { plan, allClaims } = component;
    const owner = this.derivedOwner(entityRef);
    const problems = [
      ...plan.problems,
      ...(owner && plan.claims.length > 0 && this.known.isUnknownOwner(owner)
        ? [this.#unknownOwner(owner, plan.claims)]
        : []),
      ...plan.companions.flatMap(it => this.#takenName(it) ?? []),
    ];
    const registered = this.known.registered(entityRef);
    const cameSecond = this.tenures.get(entityRef)?.predecessor !== undefined;
    return {
      entity: offered ?? plan.entity,
      facts: {
        claims: allClaims,
        problems,
        registeredAt: registered?.location,
        registeredFor: cameSecond ? registered?.owner : undefined,
      },
    };
  }

  #bestOffer(entityRef: string): Companion | undefined {
    const plan = this.#components.get(entityRef)?.plan;
    if (plan?.defined) return undefined;
    const claims = plan?.claims.filter(claim => !claim.partner);
    return this.#offers.best(entityRef, claims ?? []);
  }

  /** A file may well list components that run elsewhere. */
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
    const { object } = statement?.claim ?? claims[0];
    return {
      type: 'unknown-owner',
      object: statement?.inherited
        ? {
            cluster: object.cluster,
            namespace: '',
            kind: 'Namespace',
            name: object.namespace,
          }
        : object,
      annotation,
      message: statement
        ? `The owner ${owner} is not in the catalog.`
        : `No owner is set, and the default, ${owner}, is not in the catalog.`,
      fix: `Set ${annotation} on the workload or its Namespace to an existing Group, or add that one to the catalog.`,
    };
  }
}
