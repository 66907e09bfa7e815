import { compare, timeColdSyncs } from '../coldSyncs';
import type { Scenario } from '../Scenario';

/** A sync of more takes minutes, and so evens out the accidents of one round. */
const MOST_WORKLOADS_TO_REPEAT = 3_000;

export const coldSync: Scenario = {
  name: 'cold-sync',
  async run(lab) {
    const count = lab.workloads > MOST_WORKLOADS_TO_REPEAT ? 1 : 5;
    const rounds = await timeColdSyncs(lab, [await lab.fleet()], count, {
      suspend: true,
    });
    return [
      {
        key: 'coldSyncRatio',
        target: { atMost: 1.15 },
        ...compare(rounds, 'ms'),
      },
      { key: 'coldSyncCpuRatio', ...compare(rounds, 'cpuMs') },
      {
        key: 'memoryRatio',
        target: { atMost: 1.25 },
        ...compare(rounds, 'peakRss'),
      },
    ];
  },
};
