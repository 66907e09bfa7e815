import { setTimeout as sleep } from 'node:timers/promises';
import { beyondUpkeep, requestsDuring } from '../audit';
import type { BenchCluster } from '../BenchCluster';
import { Client } from '../pages/Client';
import { withDeploymentsTab } from '../pages/deploymentsTab';
import { releaseFor, type ReleaseLog } from '../pages/ReleaseLog';
import { progress } from '../progress';
import { inMs, percentile } from '../sampling';
import type { Scenario } from '../Scenario';

const PAGES = 200;
/** How often a live page refetches without a signal. */
const REFRESH_MS = 30_000;
const DURATION_MS = REFRESH_MS + 6_000;

/** Changes each client's workload once, and waits until the client has seen that. */
async function updateEach(cluster: BenchCluster, clients: Client[]) {
  const sent = [];
  for (const client of clients) {
    await sleep(REFRESH_MS / clients.length);
    const release = cluster.nextRelease();
    sent.push({ client, release, at: Date.now() });
    await cluster.release(client.workload, release);
  }
  for (const { client, ...moment } of sent) await client.latenciesOf([moment]);
}

async function crowd(
  cluster: BenchCluster,
  clients: Client[],
  tab: ReleaseLog,
) {
  progress(`Opening ${clients.length} more pages`);
  for (const client of clients) {
    await client.poll(REFRESH_MS);
    await client.listen();
  }
  progress('Changing what each of them shows');
  const [sent] = await Promise.all([
    releaseFor(cluster, cluster.workloads[0], DURATION_MS),
    updateEach(cluster, clients),
  ]);
  return tab.latenciesOf(sent);
}

export const openPages: Scenario = {
  name: 'open-pages',
  async run(lab) {
    const cluster = await lab.cluster();
    const { backstage } = await lab.capstan();
    const [shown, ...others] = cluster.workloads;
    return withDeploymentsTab(lab, shown, async tab => {
      const token = await backstage.signIn('reader');
      const clients = Array.from(
        { length: PAGES },
        (_, at) => new Client(backstage, token, others[at % others.length]),
      );
      const before = cluster.controlPlane.requests(cluster.access.user);
      const startedAt = performance.now();
      let pageMs: number[] = [];
      const requests = await requestsDuring(cluster, async () => {
        pageMs = await crowd(cluster, clients, tab);
      }).finally(() => clients.forEach(client => client.close()));
      const seconds = (performance.now() - startedAt) / 1000;
      const added = beyondUpkeep(requests, before, seconds);
      for (const { verb, uri } of added.slice(0, 10))
        progress(`Added: ${verb} ${uri}`);
      return [
        {
          key: 'openPagesClusterRequests',
          value: added.length,
          target: { atMost: 0 },
          basis: `${PAGES} pages; ${requests.length - added.length} for upkeep; the tab's p95 ${inMs(percentile(pageMs, 95))}`,
          samples: { requests: requests.length, pageMs },
        },
      ];
    });
  },
};
