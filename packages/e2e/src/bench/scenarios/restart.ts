import { waitFor } from '@capstan-gitops/devcluster';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Catalog } from '../Catalog';
import type { BenchCluster } from '../BenchCluster';
import { untilMirrored } from '../Lab';
import { progress } from '../progress';
import type { Scenario } from '../Scenario';

/** Longer than the time between two of Capstan's audits of the catalog. */
const WATCH_MS = 35_000;
/** For the writes of an earlier scenario to end. */
const SETTLE_MS = 5_000;

/** A count of zero means nothing unless the writer is at work and its writes are seen. */
async function assertWritesAreSeen(cluster: BenchCluster, capstan: Catalog) {
  const [workload] = cluster.workloads;
  const owner = cluster.nextOwnerOf(workload);
  const written = await capstan.writesDuring(async () => {
    await cluster.setOwner(workload, owner);
    await waitFor(
      async () => (await capstan.ownersOf([workload.name]))[0] === owner,
      { description: 'an edit after the restart', timeoutMs: 10_000 },
    );
  });
  if (!written.includes(`component:default/${workload.name}`))
    throw new Error('A real edit was not recorded as a write');
}

export const restart: Scenario = {
  name: 'restart',
  async run(lab) {
    const cluster = await lab.cluster();
    const capstan = await lab.capstan();
    await sleep(SETTLE_MS);
    const written = await capstan.writesDuring(async () => {
      progress('Restarting Backstage, and recording its writes');
      await capstan.backstage.restart();
      await untilMirrored(capstan);
      await sleep(WATCH_MS);
    });
    await assertWritesAreSeen(cluster, capstan);
    const examples = written.slice(0, 3).map(ref => `; ${ref}`);
    return [
      {
        key: 'restartCatalogWrites',
        value: written.length,
        target: { atMost: 0 },
        basis: `until ${WATCH_MS / 1000} s after the relist${examples.join('')}`,
      },
    ];
  },
};
