import { waitFor, type KubeObject } from '@capstan-gitops/devcluster';
import type { Catalog } from '../Catalog';
import { EditSampler } from '../EditSampler';
import type { BenchCluster } from '../BenchCluster';
import { untilMirrored, type Lab } from '../Lab';
import { readPages } from '../pages/readPages';
import { progress } from '../progress';
import { inMebibytes, inParallel } from '../sampling';
import type { Figure, Scenario } from '../Scenario';

/** Enough for the baseline to load and run the same code. */
const BASELINE_WORKLOADS = 2;
/** One workload in this many is changed, and half as many come and go. */
const CHURN_SHARE = 10;
const WAIT = { timeoutMs: 600_000, intervalMs: 1_000 };

/** Leaves the same workloads, with the same policy results. */
async function churn(cluster: BenchCluster, capstan: Catalog): Promise<void> {
  const { workloads, controlPlane, reports } = cluster;
  const changed = [...workloads.keys()].filter(at => at % CHURN_SHARE === 0);
  const temporary = changed
    .filter((_, index) => index % 2 === 0)
    .map(at => ({ ...workloads[at], name: `temporary-${at}` }));

  const objects: KubeObject[] = [];
  await inParallel(temporary, async workload =>
    objects.push(...(await cluster.createWorkload(workload))),
  );
  await capstan.untilComponents(workloads.length + temporary.length);
  await inParallel(objects, object => controlPlane.admin.delete(object));
  await inParallel(changed, async at => {
    const workload = workloads[at];
    await cluster.release(workload, cluster.nextRelease());
    await reports.rewrite(at);
    await reports.rewrite(at);
    await cluster.setOwner(workload, cluster.nextOwnerOf(workload));
  });

  const names = changed.map(at => workloads[at].name);
  await waitFor(
    async () =>
      (await capstan.count()) === workloads.length &&
      (await capstan.ownersOf(names)).every(
        (owner, index) => owner === workloads[changed[index]].owner,
      ),
    { ...WAIT, description: 'the churn to reach the catalog' },
  );
}

async function measure(
  cluster: BenchCluster,
  capstan: Catalog,
  AfterSync: number,
) {
  await capstan.backstage.restart();
  await untilMirrored(capstan);
  // An edit arrives only once the writer has loaded what it stored.
  await new EditSampler(cluster, capstan).timeEdit();
  const AfterRestart = await capstan.liveHeap();
  await churn(cluster, capstan);
  const AfterChurn = await capstan.liveHeap();
  await readPages(capstan, cluster.workloads[0]);
  const WithPages = await capstan.liveHeap();
  return { AfterSync, AfterRestart, AfterChurn, WithPages };
}

function measureBaseline(lab: Lab) {
  return lab.withOwnCluster(
    'baseline',
    BASELINE_WORKLOADS,
    async (cluster, start) => {
      const capstan = await start();
      await capstan.untilComponents(BASELINE_WORKLOADS);
      await untilMirrored(capstan);
      return measure(cluster, capstan, await capstan.liveHeap());
    },
  );
}

export const liveHeap: Scenario = {
  name: 'live-heap',
  async run(lab) {
    const cluster = await lab.cluster();
    const capstan = await lab.capstan();
    progress('Reading the live heap after a restart, churn and the pages');
    const [full, baseline] = await Promise.all([
      measure(cluster, capstan, lab.heapAfterSync!),
      measureBaseline(lab),
    ]);
    const each = (bytes: number) =>
      bytes / 1024 / (lab.workloads - BASELINE_WORKLOADS);
    return (Object.keys(full) as (keyof typeof full)[]).map((when): Figure => {
      const heap = full[when];
      const base = baseline[when];
      return {
        key: `heapKiB${when}`,
        value: each(heap - base),
        target: when === 'WithPages' ? undefined : { atMost: 4 },
        basis: `${inMebibytes(heap)}; baseline ${inMebibytes(base)}`,
        samples: { heap, baselineHeap: base },
      };
    });
  },
};
