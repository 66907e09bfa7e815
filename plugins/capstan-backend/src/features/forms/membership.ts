import { identityOf } from '@capstan-gitops/core';
import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import {
  isOfTeam,
  mayAddTo,
  objectKey,
  type Claim,
  type Fields,
} from '@capstan-gitops/core';
import { namespaceRefs } from './namespaces';
import {} from './stores/ResourceStore';
import type { FormServices } from './services';

/** @param cluster - The cluster of the resource's form, if it names one. */
export type IsMember = (resource: Fields, cluster?: string) => boolean;

/** Says which resources of forms belong to a component. The one that a resource names may be another team's. */
export async function membersOf(
  services: FormServices,
  entity: Entity,
): Promise<IsMember> {
  const { workloads, tenantLookup, componentAnnotations } = services;
  const { owningTeamOf, teamOf } = await tenantLookup.read();
  const entityRef = stringifyEntityRef(entity);
  const placements = workloads.placementsOf(entity);
  const holder = owningTeamOf(entity, placements);
  const requested = new Set(placements.map(it => it.claim?.requested));
  return (resource, only) => {
    const named = componentAnnotations.entityRefOf(resource);
    if (!named || (named !== entityRef && !requested.has(named))) return false;
    const owner = componentAnnotations.ownerOf(resource);
    // A resource that names the component's owner belongs to it, in any namespace.
    if (owner && owner === holder.owner) return true;
    const { namespace } = identityOf(resource);
    const all = (
      namespace
        ? namespaceRefs(services, namespace, only)
        : [{ cluster: '', namespace }]
    ).map(place => ({ ...place, team: teamOf(place, { owner }, named) }));
    // The Namespace may not exist in every cluster.
    const proven = all.filter(it => it.team.isProven);
    const stated = all.filter(it => it.team.tenant);
    return ([proven, stated].find(it => it.length > 0) ?? all).some(it =>
      named === entityRef
        ? mayAddTo(holder, it, workloads.settings.claims, true)
        : isOfTeam(it.team, holder),
    );
  };
}

/** The entity that the catalog has given one of these workloads, if it has yet. */
export async function entityAmong(
  services: FormServices,
  claims: Claim[],
): Promise<string | undefined> {
  if (claims.length === 0) return undefined;
  const { rows } = await services.ownership.read();
  return claims
    .flatMap(({ object }) => rows.get(objectKey(object))?.entities ?? [])
    .find(it => it.linkedBy !== 'selector')?.ref;
}
