import {
  compareText,
  objectKey,
  orderEnvironments,
  recordedPlacements,
} from '@capstan-gitops/core';
import type { DeploymentsDecorator } from '../../workloads/Deployments';
import { toPlacement } from '../../workloads/deploymentsOf';
import type { WorkloadIndex } from '../../workloads/WorkloadIndex';
import type { Holds } from './Holds';

/** Adds, as stale, the placements that a cluster has lost and a hold keeps. */
export function withHeldPlacements(
  workloads: WorkloadIndex,
  holds: Holds,
): DeploymentsDecorator {
  return async (response, { entity }) => {
    const shown = new Set(response.placements.map(objectKey));
    const missing = recordedPlacements(entity).filter(
      it => !shown.has(objectKey(it)) && !workloads.workload(it),
    );
    if (missing.length === 0) return response;
    // The live placements are still worth showing, and the holds route reports the failure.
    const own = await holds.list(response.entityRef).catch(() => []);
    const held = missing.flatMap(record => {
      const { cluster, namespace, kind, group, name } = record;
      const { linkedBy, environment, guest } = record;
      const object = { cluster, namespace, kind, group, name };
      const hold = own.find(it => it.cluster === cluster);
      if (!hold) return [];
      const reason = `Cluster ${hold.cluster} no longer has it, and removals are on hold. ${hold.reason}`;
      return {
        ...toPlacement(workloads, { object, linkedBy, environment, guest }),
        held: true as const,
        stale: { since: hold.since, reason },
      };
    });
    const placements = [...response.placements, ...held].sort((a, b) =>
      compareText(objectKey(a), objectKey(b)),
    );
    const environments = orderEnvironments(
      placements.map(({ environment }) => environment),
      workloads.settings.environments,
    );
    return { ...response, environments, placements };
  };
}
