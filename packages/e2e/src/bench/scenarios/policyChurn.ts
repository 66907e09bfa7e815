import type {
  ClustersResponse,
  PolicyOverviewResponse,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { waitFor } from '@capstan-gitops/devcluster';
import type { Catalog } from '../Catalog';
import type { BenchCluster } from '../BenchCluster';
import { withDeploymentsTab } from '../pages/deploymentsTab';
import { releaseFor } from '../pages/ReleaseLog';
import { progress } from '../progress';
import { inMs, percentile } from '../sampling';
import type { Figure, Scenario } from '../Scenario';

const REPORTS = 10_000;
const REWRITES_PER_SECOND = 100;
const DURATION_MS = 60_000;

/** Waits until Capstan holds every report, and has traced each to its component. */
async function untilAttributed(capstan: Catalog, cluster: BenchCluster) {
  await waitFor(
    async () => {
      const { clusters } = await capstan.read<ClustersResponse>('clusters');
      const held = clusters[0].sources.find(it => it.kind === 'PolicyReport');
      if (held?.objects !== cluster.reports.count) return false;
      const { statuses, unattached } =
        await capstan.read<PolicyOverviewResponse>('policy');
      return (
        statuses.failing === cluster.workloads.length &&
        unattached?.results.fail === 0
      );
    },
    { timeoutMs: 300_000, intervalMs: 1_000, description: 'all reports' },
  );
}

const passesIn = async (capstan: Catalog) =>
  (await capstan.read<PolicyOverviewResponse>('policy')).counts.results.pass;

export const policyChurn: Scenario = {
  name: 'policy-churn',
  async run(lab) {
    const cluster = await lab.cluster();
    const capstan = await lab.capstan();
    const [workload] = cluster.workloads;
    const { reports } = cluster;
    await reports.growTo(REPORTS);

    return withDeploymentsTab(lab, workload, async (tab): Promise<Figure[]> => {
      await untilAttributed(capstan, cluster);
      const measure = async () =>
        tab.latenciesOf(await releaseFor(cluster, workload, DURATION_MS));
      progress('Changing an image under an open tab, with the reports at rest');
      const quietMs = await measure();
      const passes = await passesIn(capstan);

      progress('The same, while reports are rewritten');
      let busyMs: number[] = [];
      let rate = 0;
      const written = await capstan.writesDuring(async () => {
        const work = measure().then(samples => (busyMs = samples));
        rate = await reports.rewriteDuring(REWRITES_PER_SECOND, work);
      });
      if (rate < REWRITES_PER_SECOND * 0.95)
        throw new Error(`Only ${Math.round(rate)} rewrites a second were made`);
      if ((await passesIn(capstan)) === passes)
        throw new Error('Capstan did not notice the rewrites');

      const [quiet, busy] = [quietMs, busyMs].map(it => percentile(it, 95));
      return [
        {
          key: 'policyChurnCatalogWrites',
          value: written.length,
          target: { atMost: 0 },
          basis: `${reports.count} reports, ${Math.round(rate)} rewritten a second`,
          samples: { rewritesPerSecond: rate },
        },
        {
          key: 'policyChurnPageRatio',
          value: busy / quiet,
          target: { atMost: 2 },
          basis: `p95 ${inMs(busy)}; at rest ${inMs(quiet)}`,
          samples: { quietMs, busyMs },
        },
      ];
    });
  },
};
