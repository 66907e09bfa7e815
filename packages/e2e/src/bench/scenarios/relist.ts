import { waitFor } from '@capstan-gitops/devcluster';
import { setTimeout as sleep } from 'node:timers/promises';
import { untilMirrored } from '../Lab';
import { progress } from '../progress';
import { inMs, inSeconds } from '../sampling';
import type { Scenario } from '../Scenario';

/** The kinds with an object for every workload. */
const LARGE_KINDS = [
  'deployments',
  'services',
  'replicasets',
  'pods',
  'policyreports',
];

/** Long enough to include the audit, which is routine work. */
const LEAST_REST_MS = 45_000;

export const relist: Scenario = {
  name: 'relist',
  async run(lab) {
    const { controlPlane, access } = await lab.cluster();
    const capstan = await lab.capstan();

    progress('Compacting etcd and restarting the API server');
    await controlPlane.compact();
    await controlPlane.stopApiServer();
    const known = controlPlane.requests(access.user).length;
    // A list of one item only compares versions.
    const isListed = (kind: string) =>
      controlPlane
        .requests(access.user)
        .slice(known)
        .some(
          it =>
            it.verb === 'list' &&
            it.resource === kind &&
            !/limit=1\b/.test(it.uri),
        );

    const startedAt = performance.now();
    const relistMs = await capstan.longestStallDuring(async () => {
      await controlPlane.startApiServer();
      await waitFor(() => LARGE_KINDS.every(isListed), {
        timeoutMs: 300_000,
        intervalMs: 1_000,
        description: 'a new list of each large kind',
      });
      await untilMirrored(capstan);
    });
    const spanMs = performance.now() - startedAt;
    const restMs = await capstan.longestStallDuring(() =>
      sleep(Math.max(spanMs, LEAST_REST_MS)),
    );
    return [
      {
        key: 'relistStallRatio',
        value: relistMs / restMs,
        target: { atMost: 2 },
        basis: `longest stall ${inMs(relistMs)} in ${inSeconds(spanMs)}; at rest ${inMs(restMs)}`,
        samples: { relistMs, restMs, spanMs },
      },
    ];
  },
};
