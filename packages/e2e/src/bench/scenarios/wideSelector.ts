import type {
  PolicyOverviewResponse,
  PolicyResponse,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { waitFor } from '@capstan-gitops/devcluster';
import { slowdown } from '../EditSampler';
import { CROWD, crowdMember, SharedCluster } from '../SharedCluster';
import { progress } from '../progress';
import type { Scenario } from '../Scenario';

const [WORKLOADS, RESULTS, SAMPLES] = [500, 2_000, 100];

const REPORT = {
  apiVersion: 'wgpolicyk8s.io/v1alpha2',
  kind: 'PolicyReport',
  metadata: { namespace: CROWD, name: 'everything' },
  scopeSelector: { matchExpressions: [{ key: 'app', operator: 'Exists' }] },
  results: Array.from({ length: RESULTS }, (_, at) => ({
    source: 'scanner',
    policy: `policy-${at}`,
    result: 'fail',
  })),
};

async function timeEach(action: () => Promise<unknown>): Promise<number[]> {
  const times: number[] = [];
  while (times.length < 2 * SAMPLES) {
    const startedAt = performance.now();
    await action();
    times.push(performance.now() - startedAt);
  }
  // The first half warms the code up.
  return times.slice(SAMPLES);
}

export const wideSelector: Scenario = {
  name: 'wide-selector',
  run: lab =>
    SharedCluster.run(lab, {}, async place => {
      const { capstan, cluster } = place;
      await cluster.add(
        Array.from({ length: WORKLOADS }, (_, at) => crowdMember(at)),
      );
      await place.untilSynced(WORKLOADS);
      const readOverview = () => capstan.read<PolicyOverviewResponse>('policy');
      const restMs = await timeEach(readOverview);

      progress(`Selecting ${WORKLOADS} workloads for ${RESULTS} results`);
      const { failing } = (await readOverview()).statuses;
      await cluster.add([REPORT]);
      await waitFor(
        async () =>
          (await readOverview()).statuses.failing === failing + WORKLOADS,
        { timeoutMs: 120_000, description: 'the report' },
      );
      const busyMs = await timeEach(readOverview);
      const { total } = await capstan.read<PolicyResponse>(
        `entities/component/default/${CROWD}-0/policy`,
      );
      if (total !== RESULTS)
        throw new Error(`A component shows ${total} of ${RESULTS} results`);
      return [slowdown('wideSelectorBystanderRatio', restMs, busyMs)];
    }),
};
