import { waitFor } from '@capstan-gitops/devcluster';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Catalog } from '../Catalog';
import { progress } from '../progress';
import { inParallel, inSeconds } from '../sampling';
import type { Scenario } from '../Scenario';

const CHANGES = 1_000;
/** For Capstan's check of what it has just written. */
const AFTERMATH_MS = 5_000;

type Edit = { name: string; owner: string };

async function timeBurst(
  catalog: Catalog,
  edits: Edit[],
  send: () => Promise<unknown>,
): Promise<number> {
  const startedAt = performance.now();
  await send();
  let pending = edits;
  await waitFor(
    async () => {
      const owners = await catalog.ownersOf(pending.map(edit => edit.name));
      pending = pending.filter((edit, at) => owners[at] !== edit.owner);
      return pending.length === 0;
    },
    { timeoutMs: 600_000, intervalMs: 500, description: 'all new owners' },
  );
  return performance.now() - startedAt;
}

export const burst: Scenario = {
  name: 'burst',
  usesBare: true,
  async run(lab) {
    const cluster = await lab.cluster();
    const capstan = await lab.capstan();
    const bare = await lab.bare();
    const setOwners = await bare.ownerSetter();
    const edits = cluster.workloads.slice(-CHANGES).map(workload => ({
      workload,
      name: workload.name,
      owner: cluster.nextOwnerOf(workload),
    }));

    progress(`Changing ${edits.length} owners at once`);
    const capstanMs = await timeBurst(capstan, edits, () =>
      inParallel(edits, ({ workload, owner }) =>
        cluster.setOwner(workload, owner),
      ),
    );
    await sleep(AFTERMATH_MS);
    const bareMs = await timeBurst(bare, edits, () => setOwners(edits));
    return [
      {
        key: 'burstRatio',
        value: capstanMs / bareMs,
        basis: `${edits.length} changes in ${inSeconds(capstanMs)}; bare catalog ${inSeconds(bareMs)}`,
        samples: { capstanMs, bareMs },
      },
    ];
  },
};
