import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import type { OperatorFleetService } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  mayUse,
  ownerOf,
  type ClaimRule,
  type InstanceTie,
} from '@capstan-gitops/core';
import type { Placed } from '../workloads/Fleet';

/** An entity's own instances, each once, and the keys under which they change. */
export function ownInstances(
  operators: OperatorFleetService,
  rules: ClaimRule[],
  entity: Entity,
  placements: Placed[],
): { ties: InstanceTie[]; keys: string[] } {
  const ref = stringifyEntityRef(entity);
  const owner = ownerOf(entity);
  const workloads = operators.workloads(placements.map(it => it.object));
  const permitted = operators.instances
    .tiesOf(ref, workloads)
    .filter(({ cluster, instance: { namespace } }) =>
      mayUse(rules, owner, { cluster, namespace }),
    );
  return {
    ties: Array.from(
      Map.groupBy(permitted, tie => tie.instance).values(),
      ([mostDirect]) => mostDirect,
    ),
    keys: operators.instances.keysOf(ref, workloads),
  };
}
