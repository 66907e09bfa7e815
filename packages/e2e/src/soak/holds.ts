import type { HoldsResponse } from '@capstan-gitops/backstage-plugin-capstan-common';
import { type BackstageClient, waitFor } from '@capstan-gitops/devcluster';
import { read } from './readBack';

const PATH = '/api/capstan/holds';

/** Waits until a replica shows that the cluster's removals are on hold. */
export async function untilHeld(client: BackstageClient, cluster: string) {
  await waitFor(
    async () => {
      const { holds } = await read<HoldsResponse>(client, PATH);
      return holds.some(hold => hold.cluster === cluster);
    },
    {
      timeoutMs: 180_000,
      intervalMs: 500,
      description: `a hold in ${cluster}`,
    },
  );
}

/** Does an operator's part, for a hold also keeps what was deleted on purpose at that time. */
export async function confirmHolds(client: BackstageClient): Promise<string[]> {
  const { holds } = await read<HoldsResponse>(client, PATH);
  for (const { cluster, id } of holds)
    await read(client, `${PATH}/${cluster}/${id}/confirm`, 'POST');
  return holds.map(({ cluster }) => `Removals in ${cluster} are on hold`);
}
