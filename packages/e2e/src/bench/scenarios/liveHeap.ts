import { waitFor, type KubeObject } from '@capstan-gitops/devcluster';
import type { Catalog } from '../Catalog';
import { EditSampler } from '../EditSampler';
import type { Fleet } from '../Fleet';
import { untilMirrored, type Lab } from '../Lab';
import { workloadAt } from '../manifests';
import { readPages } from '../pages/readPages';
import type { LiveMemory } from '../probe/module';
import { progress } from '../progress';
import { inMebibytes, inParallel } from '../sampling';
import type { Figure, Scenario } from '../Scenario';

/** Enough for the baseline to load and run the same code. */
const BASELINE_WORKLOADS = 2;
/** One workload in this many is changed, and half as many come and go. */
const CHURN_SHARE = 10;
const WAIT = { timeoutMs: 600_000, intervalMs: 1_000 };

/** Leaves the same workloads, with the same policy results. */
async function churn(fleet: Fleet, capstan: Catalog): Promise<void> {
  const { workloads, cluster, reports } = fleet;
  const changed = [...workloads.keys()].filter(at => at % CHURN_SHARE === 0);
  const temporary = changed
    .filter((_, index) => index % 2 === 0)
    .map(at => ({ ...workloads[at], name: `temporary-${at}` }));

  const objects: KubeObject[] = [];
  await inParallel(temporary, async workload =>
    objects.push(...(await fleet.createWorkload(workload))),
  );
  await capstan.untilComponents(workloads.length + temporary.length);
  await inParallel(objects, object => cluster.admin.delete(object));
  await inParallel(changed, async at => {
    const workload = workloads[at];
    await fleet.release(workload, fleet.nextRelease());
    await reports.rewrite(at);
    await reports.rewrite(at);
    await fleet.setOwner(workload, fleet.nextOwnerOf(workload));
  });

  const names = changed.map(at => workloads[at].name);
  await waitFor(
    async () =>
      (await capstan.count('component')) === workloads.length &&
      (await capstan.ownersOf(names)).every(
        (owner, index) => owner === workloads[changed[index]].owner,
      ),
    { ...WAIT, description: 'the churn to reach the catalog' },
  );
}

async function measure(fleet: Fleet, capstan: Catalog, AfterSync: LiveMemory) {
  await capstan.backstage.restart();
  await untilMirrored(capstan);
  // An edit arrives only once the writer has loaded what it stored.
  await new EditSampler(fleet, capstan).timeEdit();
  const AfterRestart = await capstan.liveMemory();
  await churn(fleet, capstan);
  const AfterChurn = await capstan.liveMemory();
  await readPages(capstan, fleet.workloads[0]);
  const WithPages = await capstan.liveMemory();
  return { AfterSync, AfterRestart, AfterChurn, WithPages };
}

async function measureBaseline(lab: Lab) {
  const workloads = [...Array(BASELINE_WORKLOADS).keys()].map(workloadAt);
  const fleet = await lab.startFleet('baseline', workloads);
  let capstan: Catalog | undefined;
  try {
    capstan = await lab.startCapstan([fleet]);
    await capstan.untilComponents(workloads.length);
    await untilMirrored(capstan);
    return await measure(fleet, capstan, await capstan.liveMemory());
  } finally {
    await capstan?.stop();
    await fleet.cluster.stop();
  }
}

export const liveHeap: Scenario = {
  name: 'live-heap',
  async run(lab) {
    const fleet = await lab.fleet();
    const capstan = await lab.capstan();
    progress('Reading the live heap after a restart, churn and the pages');
    const [full, baseline] = await Promise.all([
      measure(fleet, capstan, lab.memoryAfterSync!),
      measureBaseline(lab),
    ]);
    const each = (bytes: number) =>
      bytes / 1024 / (lab.workloads - BASELINE_WORKLOADS);
    return (Object.keys(full) as (keyof typeof full)[]).map((when): Figure => {
      const { heap, buffers } = full[when];
      const base = baseline[when];
      const outside = each(buffers - base.buffers).toFixed(2);
      return {
        key: `heapKiB${when}`,
        value: each(heap - base.heap),
        target: when === 'WithPages' ? undefined : { atMost: 4 },
        basis: `${inMebibytes(heap)}; baseline ${inMebibytes(base.heap)}; ${outside} KiB a workload off the heap`,
        samples: { heap, buffers, baselineHeap: base.heap },
      };
    });
  },
};
