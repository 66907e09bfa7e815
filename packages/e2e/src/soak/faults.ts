import { type Backstage, waitFor } from '@capstan-gitops/devcluster';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Dice } from './Dice';
import { CLUSTERS, REPLICAS, type Rig, type RelayedCluster } from './Rig';

/** Runs `work` once nothing else is breaking the named part. */
export type Exclusively = (
  part: string,
  work: () => Promise<void>,
) => Promise<void>;

/** Breaks something, and resolves when it is mended. */
type Strike = (rig: Rig, exclusively: Exclusively) => Promise<void>;

export interface FaultKind {
  name: string;
  /** How many of every 50 faults are of this kind. */
  share: number;
  /** Throws all its dice at once, so that timing cannot change the plan. `pace` scales durations. */
  plan(dice: Dice, pace: number): Strike;
}

const WORKLOAD_RIGHTS = {
  apiVersion: 'rbac.authorization.k8s.io/v1',
  kind: 'ClusterRoleBinding',
  metadata: { name: 'capstan-workloads' },
};

const persistently = <T>(work: () => Promise<T>) =>
  waitFor(async () => [await work()], { timeoutMs: 180_000 }).then(
    ([it]) => it,
  );

/** A fault between one cluster and one replica. */
function onRelay(
  dice: Dice,
  act: (relay: RelayedCluster['relays'][number]) => Promise<void>,
): Strike {
  const cluster = dice.between(0, CLUSTERS.length - 1);
  const replica = dice.between(0, REPLICAS - 1);
  return (rig, exclusively) =>
    exclusively(`relay ${cluster} ${replica}`, () =>
      act(rig.clusters[cluster].relays[replica]),
    );
}

function onCluster(
  dice: Dice,
  part: string,
  act: (cluster: RelayedCluster) => Promise<void>,
): Strike {
  const cluster = dice.between(0, CLUSTERS.length - 1);
  return (rig, exclusively) =>
    exclusively(`${part} ${cluster}`, () => act(rig.clusters[cluster]));
}

/** Two times in three it hits the catalog's writer, if that can be found. */
function onReplica(
  dice: Dice,
  act: (replica: Backstage) => Promise<void>,
): Strike {
  const aimsAtWriter = dice.between(1, 3) > 1;
  const index = dice.between(0, REPLICAS - 1);
  return async ({ backstage }, exclusively) => {
    const writer = aimsAtWriter
      ? await backstage.writer().catch(() => undefined)
      : undefined;
    const replica = writer ?? backstage.replicas[index];
    await exclusively(replica.url, () => act(replica));
  };
}

function slowing(dice: Dice, ms: number, bytesPerSecond: number): Strike {
  const endsInCut = dice.between(0, 1) === 1;
  return onRelay(dice, async relay => {
    relay.limit(bytesPerSecond);
    await sleep(ms);
    if (endsInCut) relay.cut();
    relay.limit(Infinity);
  });
}

export const FAULT_KINDS: FaultKind[] = [
  {
    name: 'cut connections',
    share: 16,
    plan: dice => onRelay(dice, async relay => relay.cut()),
  },
  {
    name: 'stall connections',
    share: 8,
    plan: (dice, pace) => slowing(dice, dice.between(500, 9_000) * pace, 0),
  },
  {
    name: 'throttle connections',
    share: 8,
    plan: (dice, pace) =>
      slowing(dice, dice.between(500, 5_000) * pace, dice.between(200, 8_000)),
  },
  {
    name: 'compact etcd',
    share: 6,
    plan: dice =>
      onCluster(dice, 'etcd', async ({ cluster, relays }) => {
        await cluster.compact();
        // Only a watch that has to resume notices.
        for (const relay of relays) relay.cut();
      }),
  },
  {
    name: 'restart an API server',
    share: 2,
    plan: dice =>
      onCluster(dice, 'server', ({ cluster }) => cluster.startApiServer()),
  },
  {
    name: 'withdraw RBAC',
    share: 3,
    plan(dice, pace) {
      const ms = dice.between(500, 4_000) * pace;
      return onCluster(dice, 'rbac', async ({ cluster, relays }) => {
        await persistently(() => cluster.admin.delete(WORKLOAD_RIGHTS));
        // A server authorises a watch only when it opens.
        for (const relay of relays) relay.cut();
        await sleep(ms);
        await persistently(() => cluster.capstanToken());
      });
    },
  },
  {
    name: 'break the Git server',
    share: 4,
    plan(dice, pace) {
      const status = dice.pick([403, 404, 429, 500, 503]);
      const ms = dice.between(1_000, 5_000) * pace;
      return ({ git }, exclusively) =>
        exclusively('git', async () => {
          git.failWith(status);
          await sleep(ms);
          git.failWith();
        });
    },
  },
  {
    name: 'stop PostgreSQL',
    share: 1,
    plan(dice, pace) {
      const how = dice.pick(['shutdown', 'crash'] as const);
      const ms = dice.between(500, 5_000) * pace;
      return ({ postgres }, exclusively) =>
        exclusively('postgres', async () => {
          await postgres.halt(how);
          await sleep(ms);
          await postgres.restart();
        });
    },
  },
  {
    name: 'kill a replica',
    share: 1,
    plan: dice =>
      onReplica(dice, async replica => {
        await replica.kill();
        // Backstage does not start while its database is down, so try again as a kubelet would.
        await waitFor(() => replica.restart(), { timeoutMs: 300_000 });
      }),
  },
  {
    name: 'freeze a replica',
    share: 1,
    plan(dice, pace) {
      // The long ones outlast the lease.
      const ms = dice.pick([3_000, 12_000, 21_000, 21_000]) * pace;
      return onReplica(dice, async ({ pid }) => {
        process.kill(pid, 'SIGSTOP');
        await sleep(ms);
        process.kill(pid, 'SIGCONT');
      });
    },
  },
];

/** The faults of a run, in waves of 50. The first ten faults are one of each kind. */
export function planWaves(dice: Dice, count: number): FaultKind[][] {
  const extras = FAULT_KINDS.flatMap(kind =>
    Array.from({ length: kind.share - 1 }, () => kind),
  );
  const waves: FaultKind[][] = [];
  for (let left = count; left > 0; left -= waves[waves.length - 1].length) {
    const deck = [...dice.shuffled(FAULT_KINDS), ...dice.shuffled(extras)];
    waves.push(dice.shuffled(deck.slice(0, left)));
  }
  return waves;
}
