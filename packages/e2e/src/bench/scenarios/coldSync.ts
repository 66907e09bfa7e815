import { compare, timeColdSyncs } from '../coldSyncs';
import type { Scenario } from '../Scenario';

/** A sync of more takes minutes, and so evens out the accidents of one round. */
const MOST_WORKLOADS_TO_REPEAT = 3_000;

export const coldSync: Scenario = {
  name: 'cold-sync',
  async run(lab) {
    const count = lab.workloads > MOST_WORKLOADS_TO_REPEAT ? 1 : 5;
    const rounds = await timeColdSyncs(lab, [await lab.cluster()], count, {
      suspend: true,
    });
    return [
      compare('coldSyncRatio', rounds, 'ms', 1.15),
      compare('coldSyncCpuRatio', rounds, 'cpuMs'),
      compare('memoryRatio', rounds, 'peakRss', 1.25),
    ];
  },
};
