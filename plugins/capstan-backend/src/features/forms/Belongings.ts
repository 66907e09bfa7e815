import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import {
  isOfTeam,
  mayAddTo,
  objectKey,
  type Claim,
  type Fields,
} from '@capstan-gitops/core';
import type { OwnershipIndex } from '../../ownership/OwnershipIndex';
import type { TenantLookup } from '../../ownership/TenantLookup';
import type { WorkloadIndex } from '../../workloads/WorkloadIndex';
import type { ComponentTies } from './component';
import type { Namespaces } from './Namespaces';
import { identityOf } from './stores/ResourceStore';

/** @param cluster - That of the resource's form, if it names one. */
export type IsPart = (resource: Fields, cluster?: string) => boolean;

/** Which component a form's resource is part of. The one that it names may be another team's. */
export class Belongings {
  constructor(
    private readonly parts: {
      workloads: WorkloadIndex;
      namespaces: Namespaces;
      ownership: OwnershipIndex;
      tenantLookup: TenantLookup;
      ties: ComponentTies;
    },
  ) {}

  async partsOf(entity: Entity): Promise<IsPart> {
    const { workloads, namespaces, tenantLookup, ties } = this.parts;
    const { holderOf, sideOf } = await tenantLookup.read();
    const entityRef = stringifyEntityRef(entity);
    const placements = workloads.placementsOf(entity);
    const holder = holderOf(entity, placements);
    const requested = new Set(placements.map(it => it.claim?.requested));
    return (resource, only) => {
      const named = ties.entityRefOf(resource);
      if (!named || (named !== entityRef && !requested.has(named)))
        return false;
      const owner = ties.ownerOf(resource);
      // A team can edit what names it, wherever that is.
      if (owner && owner === holder.owner) return true;
      const { namespace } = identityOf(resource);
      const all = (
        namespace
          ? namespaces.placesOf(namespace, only)
          : [{ cluster: '', namespace }]
      ).map(place => ({ ...place, side: sideOf(place, { owner }, named) }));
      // The Namespace may not exist in every cluster.
      const proven = all.filter(it => it.side.isProven);
      const stated = all.filter(it => it.side.tenant);
      return ([proven, stated].find(it => it.length > 0) ?? all).some(it =>
        named === entityRef
          ? mayAddTo(holder, it, workloads.settings.claims, true)
          : isOfTeam(it.side, holder),
      );
    };
  }

  /** The entity that the catalog has given one of these workloads, if it has yet. */
  async entityAmong(claims: Claim[]): Promise<string | undefined> {
    if (claims.length === 0) return undefined;
    const { rows } = await this.parts.ownership.read();
    return claims
      .flatMap(({ object }) => rows.get(objectKey(object))?.entities ?? [])
      .find(it => it.linkedBy !== 'selector')?.ref;
  }
}
