import { setTimeout as sleep } from 'node:timers/promises';
import { isList, requestsDuring } from '../audit';
import { progress } from '../progress';
import type { Scenario } from '../Scenario';

export const idle: Scenario = {
  name: 'idle',
  async run(lab) {
    const cluster = await lab.cluster();
    await lab.capstan();
    progress('Doing nothing for a minute');
    const requests = await requestsDuring(cluster, () => sleep(60_000));
    return [
      {
        key: 'idleListCalls',
        value: requests.filter(isList).length,
        target: { atMost: 0 },
        basis: `${requests.length} requests of any kind in a minute`,
        samples: { requests: requests.length },
      },
    ];
  },
};
