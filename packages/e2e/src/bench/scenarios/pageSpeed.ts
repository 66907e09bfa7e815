import { Client } from '../pages/Client';
import { withDeploymentsTab } from '../pages/deploymentsTab';
import { releaseFor } from '../pages/ReleaseLog';
import { progress } from '../progress';
import { inMs, percentile } from '../sampling';
import type { Scenario } from '../Scenario';

const POLL_MS = 10_000;
/** Whole periods, so that the changes fall evenly between two polls. */
const DURATION_MS = 6 * POLL_MS;

export const pageSpeed: Scenario = {
  name: 'page-speed',
  async run(lab) {
    const cluster = await lab.cluster();
    const { backstage } = await lab.capstan();
    const [workload] = cluster.workloads;
    const samples = await withDeploymentsTab(lab, workload, async tab => {
      const token = await backstage.signIn('reader');
      const poller = new Client(backstage, token, workload);
      try {
        await poller.poll(POLL_MS);
        progress('Changing an image under an open tab and a poll');
        const sent = await releaseFor(cluster, workload, DURATION_MS);
        return {
          pageMs: await tab.latenciesOf(sent),
          pollMs: await poller.latenciesOf(sent),
        };
      } finally {
        poller.close();
      }
    });
    const page = percentile(samples.pageMs, 95);
    const poll = percentile(samples.pollMs, 95);
    return [
      {
        key: 'pageSpeedup',
        value: poll / page,
        target: { atLeast: 40 },
        basis: `p95 ${inMs(page)}; 10 s poll ${inMs(poll)}`,
        samples,
      },
    ];
  },
};
