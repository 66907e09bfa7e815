import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Composed } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  firstOfEach,
  objectKey,
  ownerOf,
  recordedInstances,
  tenantOf,
  type Claim,
  type RecordedInstance,
} from '@capstan-gitops/core';
import type { InstanceTeams } from '../../ownership/InstanceRights';
import type { Tenancy } from '../../ownership/TenantLookup';
import type { SharedServices } from '../../services/SharedServices';
import type { Placed } from '../../workloads/WorkloadIndex';
import type { Ref } from './nodes';

export type LinkServices = Pick<
  SharedServices,
  'graph' | 'infrastructure' | 'instanceRights' | 'workloads'
>;

/** The root of a tree that belongs to an entity. It is valid until the next `await`. */
export interface LinkedInstance {
  object: Ref;
  environment?: string;
  teams: InstanceTeams;
  /** False if only the catalog remembers it. */
  isObserved: boolean;
}

/** The root of the tree that a workload is a part of, or a nested instance that has an entity of its own. */
export function rootAbove(
  { graph, infrastructure }: Pick<LinkServices, 'graph' | 'infrastructure'>,
  workload: ObjectRef,
): Composed | undefined {
  const part = infrastructure.workload(workload);
  const above = part ? infrastructure.ancestorsOf(part) : [];
  if (above.length < 2) return above[0];
  const { madeBy } = graph.components.declarationOf(workload) ?? {};
  const isNamed = ({ object }: Composed) =>
    madeBy &&
    objectKey(graph.refTo(object) ?? object) === objectKey(madeBy.object);
  return above.find(isNamed) ?? above.at(-1);
}

/** Whether nothing shows that a claim is another team's. A label may spell a team in its own way. */
function mayBeOf(team: string | undefined, claim: Claim, tenancy: Tenancy) {
  const { object, own, origins } = claim;
  const teams = [tenantOf(claim), tenancy.teamOf(object, own).tenant];
  const isLabelled = origins?.owner?.label ?? origins?.tenant?.label;
  return teams.includes(team) || !teams.some(Boolean) || Boolean(isLabelled);
}

function fromRecord(
  { graph, infrastructure, instanceRights }: LinkServices,
  tenancy: Tenancy,
  entity: Entity,
  { object, environment, requested, ...record }: RecordedInstance,
): LinkedInstance {
  const entityRef = stringifyEntityRef(entity);
  const recordedTeam = record.tenant ?? ownerOf(entity);
  const claim = graph.components.claimBy(graph.refTo(object) ?? object);
  // The catalog is a moment behind, and another team may have made a namesake since.
  const isStillOwn =
    claim &&
    (claim.linkedBy === 'adoption' ||
      claim.entityRef === (requested ?? entityRef)) &&
    mayBeOf(recordedTeam, claim, tenancy);
  if (!isStillOwn || !infrastructure.get(object)) {
    const readers = [recordedTeam, !record.guest && ownerOf(entity)];
    const teams = {
      owner: recordedTeam,
      readers: readers.flatMap(it => it || []),
    };
    return { object, environment, teams, isObserved: false };
  }
  const link = { entity, claim: { ...claim, entityRef, guest: record.guest } };
  const teams = instanceRights.teamsOf(object, tenancy, link);
  return { object, environment, teams, isObserved: true };
}

/** The instances that the catalog has given an entity, and those that made its placements. */
export function linkedInstances(
  services: LinkServices,
  tenancy: Tenancy,
  entity: Entity,
  placements: Placed[] = services.workloads.placementsOf(entity),
): LinkedInstance[] {
  const recorded = recordedInstances(entity).map(it =>
    fromRecord(services, tenancy, entity, it),
  );
  const makers = placements.flatMap(placed => {
    const { object } = rootAbove(services, placed.object) ?? {};
    if (!object) return [];
    const link = { entity, placed };
    const teams = services.instanceRights.teamsOf(object, tenancy, link);
    return { object, environment: placed.environment, teams, isObserved: true };
  });
  const [observed, remembered] = [true, false].map(isObserved =>
    recorded.filter(it => it.isObserved === isObserved),
  );
  return firstOfEach([...observed, ...makers, ...remembered], it =>
    objectKey(it.object),
  );
}
