import { waitFor, type KubeObject } from '@capstan-gitops/devcluster';
import { setTimeout as sleep } from 'node:timers/promises';
import { EditSampler } from './EditSampler';
import { type Lab, untilMirrored } from './Lab';
import { deploymentOf } from './manifests';
import type { Figure } from './Scenario';

export const CROWD = 'crowd';
const BYSTANDERS = 100;
/** For Capstan's check of what it has just written. */
const AFTERMATH_MS = 5_000;

/** A Deployment in the busy tenant's Namespace, which takes its owner from there. */
export function crowdMember(index: number, more = {}): KubeObject {
  const name = `${CROWD}-${index}`;
  const made = deploymentOf({ name, namespace: CROWD, owner: '' });
  const annotations = { 'farm.io/component': name, ...more };
  return { ...made, metadata: { ...made.metadata, annotations } };
}

/** A control plane and a Backstage of their own, with bystanders beside one busy tenant. */
export class SharedCluster extends EditSampler {
  static async run(
    lab: Lab,
    config: object,
    work: (it: SharedCluster) => Promise<Figure[]>,
  ): Promise<Figure[]> {
    return lab.withOwnCluster(
      'neighbours',
      BYSTANDERS,
      async (cluster, start) => {
        const shared = new SharedCluster(cluster, await start(config));
        await shared.giveCrowdTo('team-0');
        await untilMirrored(shared.capstan);
        await shared.untilSynced(0);
        return work(shared);
      },
    );
  }

  async giveCrowdTo(owner: string): Promise<void> {
    await this.cluster.controlPlane.admin.apply({
      apiVersion: 'v1',
      kind: 'Namespace',
      metadata: { name: CROWD, annotations: { 'farm.io/owner': owner } },
    });
  }

  /** Waits for this many components beside the bystanders. */
  async untilSynced(others: number, restMs = AFTERMATH_MS): Promise<void> {
    await this.capstan.untilComponents(BYSTANDERS + others);
    await sleep(restMs);
  }

  /** Times edits until the catalog has this many entities that match a filter, and gives how long that took. */
  async sampleUntil(count: number, filter: string) {
    const startedAt = performance.now();
    let tookMs: number | undefined;
    const [busyMs] = await Promise.all([
      this.sample(() => tookMs !== undefined),
      this.untilMatching(count, filter, 1_000).finally(() => {
        tookMs = performance.now() - startedAt;
      }),
    ]);
    return { busyMs, tookMs: tookMs! };
  }

  async untilMatching(count: number, filter: string, intervalMs = 250) {
    const description = `${count} of ${filter}`;
    const wait = { timeoutMs: 600_000, intervalMs, description };
    await waitFor(
      async () => (await this.capstan.count(filter)) >= count,
      wait,
    );
  }
}
