import { repoPath } from '@capstan-gitops/devcluster';
import type { TakenStep } from './record';

const { Fleet } = require(
  repoPath('plugins/capstan-node/src/providers/flux/__testUtils__/Fleet'),
);

export const HUBS = [
  {
    cluster: 'staging',
    destinations: [
      { namespace: 'shop', secretName: 'production', cluster: 'production' },
    ],
  },
];

/**
 * What the provider reads after every single event of a record: for each step and
 * Deployment, the readings in order. The first is the one from before the step.
 */
export function timelineOf(record: TakenStep[]) {
  const fleet = new Fleet([], HUBS);
  const workloads = new Map<string, { name: string }>();
  const timeline: Record<string, Record<string, any[]>> = {};

  for (const { name, sightings } of record) {
    const readings = (timeline[name] = {});
    const read = () => {
      for (const workload of workloads.values())
        (readings[workload.name] ??= []).push(fleet.read(workload));
    };
    read();
    for (const { key, cluster, object } of sightings) {
      const [kind] = key.split(' ');
      if (!object) workloads.delete(key);
      else if (kind === 'Deployment')
        workloads.set(key, {
          ...object.metadata,
          cluster,
          group: 'apps',
          kind,
        });
      else if (kind !== 'Service') fleet.putIn(cluster, object);
      read();
    }
  }
  return timeline;
}
