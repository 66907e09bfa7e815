import { compare, timeColdSyncs } from '../coldSyncs';
import type { BenchCluster } from '../BenchCluster';
import { workloadsFrom } from '../manifests';
import type { Scenario } from '../Scenario';

const CLUSTERS = 20;
const ROUNDS = 3;
/** The subject is what each cluster costs, which more workloads would hide. */
const MOST_WORKLOADS = 1_000;

export const clusters: Scenario = {
  name: 'clusters',
  async run(lab) {
    const each = Math.ceil(Math.min(lab.workloads, MOST_WORKLOADS) / CLUSTERS);
    const started: BenchCluster[] = [];
    try {
      for (let index = 0; index < CLUSTERS; index++) {
        const workloads = workloadsFrom(index * each, each);
        started.push(await lab.startCluster(`bench-${index}`, workloads));
      }
      const rounds = await timeColdSyncs(lab, started, ROUNDS);
      return [
        compare('twentyClustersSyncRatio', rounds, 'ms', 1.15),
        compare('twentyClustersCpuRatio', rounds, 'cpuMs'),
        compare('twentyClustersMemoryRatio', rounds, 'peakRss'),
      ];
    } finally {
      await Promise.all(started.map(({ controlPlane }) => controlPlane.stop()));
    }
  },
};
