import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import type { Problem } from '@capstan-gitops/backstage-plugin-capstan-common';
import { SetMap } from '../../collections';
import { isProtected } from '../components/admission';
import { byAge, statementsOn } from '../components/precedence';
import type { Claim } from '../model';
import type { ClaimRule, WorkloadSettings } from '../settings';
import { ownerOf, type ComponentFacts } from './facts';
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

function byRank(a: Companion, b: Companion, rules: ClaimRule[]): number {
  const protection = ({ entity }: Companion) =>
    Number(isProtected(rules, ownerOf(entity)));
  return (
    protection(b) - protection(a) ||
    Number(b.defined) - Number(a.defined) ||
    byAge(a.broughtBy, b.broughtBy)
  );
}

const inSameNamespace = ({ object: a }: Claim, { object: b }: Claim) =>
  a.cluster === b.cluster && a.namespace === b.namespace;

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
  readonly #offers = new SetMap<Companion>();

  constructor(
    private readonly settings: WorkloadSettings,
    private readonly isUnknownOwner: (owner: string) => boolean,
  ) {}

  /** Replaces a component's claims. Returns the refs that this may have changed. */
  update(
    entityRef: string,
    allClaims: Claim[],
    files: ReadonlyMap<string, CatalogFile>,
  ): string[] {
    const touched = [entityRef];
    const apply = (operation: 'add' | 'delete') => {
      for (const companion of this.#components.get(entityRef)?.plan
        .companions ?? []) {
        const ref = stringifyEntityRef(companion.entity);
        this.#offers[operation](ref, companion);
        touched.push(ref);
      }
    };
    apply('delete');
    if (allClaims.length === 0) {
      this.#components.delete(entityRef);
    } else {
      this.#components.set(entityRef, {
        allClaims,
        plan: planComponent(allClaims, files, this.settings),
      });
    }
    apply('add');
    return touched;
  }

  /** The owner of a component that is made from annotations. */
  derivedOwner(entityRef: string): string | undefined {
    const plan = this.#components.get(entityRef)?.plan;
    const isDerived =
      plan?.entity && !plan.defined && !this.#bestOffer(entityRef);
    return isDerived ? ownerOf(plan.entity!) : undefined;
  }

  get(entityRef: string): Wanted | undefined {
    const component = this.#components.get(entityRef);
    const offered = this.#bestOffer(entityRef)?.entity;
    if (!component) return offered && { entity: offered };

    const { plan, allClaims } = component;
    const owner = this.derivedOwner(entityRef);
    const problems =
      owner && this.isUnknownOwner(owner)
        ? [...plan.problems, this.#unknownOwner(owner, plan.claims)]
        : plan.problems;
    return {
      entity: offered ?? plan.entity,
      facts: { claims: allClaims, problems },
    };
  }

  /**
   * Another component's file defines a claimed component only from a namespace
   * that runs it. Otherwise any tenant's file could take over any name.
   */
  #bestOffer(entityRef: string): Companion | undefined {
    const plan = this.#components.get(entityRef)?.plan;
    if (plan?.defined) return undefined;
    let best: Companion | undefined;
    for (const offer of this.#offers.get(entityRef)) {
      const isEligible =
        !plan?.entity ||
        plan.claims.some(claim => inSameNamespace(claim, offer.broughtBy));
      if (
        isEligible &&
        (!best || byRank(offer, best, this.settings.claims) < 0)
      )
        best = offer;
    }
    return best;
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
