import { compare, timeColdSyncs } from '../coldSyncs';
import type { Fleet } from '../Fleet';
import { workloadAt } from '../manifests';
import type { Scenario } from '../Scenario';

const CLUSTERS = 20;
const ROUNDS = 3;
/** The subject is what each cluster costs, which more workloads would hide. */
const MOST_WORKLOADS = 1_000;

export const clusters: Scenario = {
  name: 'clusters',
  async run(lab) {
    const each = Math.ceil(Math.min(lab.workloads, MOST_WORKLOADS) / CLUSTERS);
    const fleets: Fleet[] = [];
    try {
      for (let index = 0; index < CLUSTERS; index++) {
        const workloads = Array.from({ length: each }, (_, at) =>
          workloadAt(index * each + at),
        );
        fleets.push(await lab.startFleet(`bench-${index}`, workloads));
      }
      const rounds = await timeColdSyncs(lab, fleets, ROUNDS);
      return [
        {
          key: 'twentyClustersSyncRatio',
          target: { atMost: 1.15 },
          ...compare(rounds, 'ms'),
        },
        { key: 'twentyClustersCpuRatio', ...compare(rounds, 'cpuMs') },
        { key: 'twentyClustersMemoryRatio', ...compare(rounds, 'peakRss') },
      ];
    } finally {
      await Promise.all(fleets.map(({ cluster }) => cluster.stop()));
    }
  },
};
