import { stringifyEntityRef } from '@backstage/catalog-model';
import type { OperatorIndexService } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  admitUse,
  useOf,
  type ClaimRule,
  type InstanceTie,
} from '@capstan-gitops/core';
import type { Tenancy } from '../../ownership/TenantLookup';
import type { LiveEntity } from '../../workloads/LiveEntities';

/** An entity's own instances, each once, and the keys under which they change. */
export function ownInstances(
  operators: OperatorIndexService,
  rules: ClaimRule[],
  { entity, placements }: LiveEntity,
  tenancy: Tenancy,
): { ties: InstanceTie[]; keys: string[] } {
  const entityRef = stringifyEntityRef(entity);
  const holder = tenancy.owningTeamOf(entity, placements);
  const workloads = placements
    .filter(it => !it.guest)
    .flatMap(({ object, claim }) =>
      operators
        .workloads([object])
        .map(it => ({ ...it, requested: claim?.requested })),
    );
  const permitted = operators.instances
    .tiesOf(entityRef, workloads)
    .filter(tie => admitUse(useOf(tie), { entityRef, holder }, tenancy, rules));
  return {
    ties: Array.from(
      Map.groupBy(permitted, tie => tie.instance).values(),
      ([mostDirect]) => mostDirect,
    ),
    keys: operators.instances.keysOf(entityRef, workloads),
  };
}
