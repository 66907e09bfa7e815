import { workloadKinds } from '@capstan-gitops/core';
import { Notifier } from '../notifications/Notifier';
import { SentNotifications } from '../../../notifications/SentNotifications';
import { configOf } from './standIns';

/** A Notifier among stand-ins, with one workload. Use it under fake timers. */
export function notifierRig(kind = 'Deployment', rows = []) {
  const config = configOf();
  const spec = workloadKinds(config.workloads).find(it => it.kind === kind);
  const object = { cluster: 'prod', namespace: 'shop', kind, name: 'cart' };
  const table = new Map(rows.map(row => [row.key_hash, row]));
  const query = () => ({
    select: async () => [...table.values()],
    insert: row => ({
      onConflict: () => ({ merge: () => table.set(row.key_hash, row) }),
    }),
    where: row => ({ delete: () => table.delete(row.key_hash) }),
  });
  const world: any = { state: 'live', failing: { diagnoses: [] } };
  let listener = _objects => {};
  const follow = () => () => {};
  const send = jest.fn();
  const entities = [{ ref: 'component:default/cart', responsibleTeam: 'a' }];
  const services: any = {
    config,
    logger: { warn: jest.fn(), info: jest.fn() },
    mirror: { onSourcesChange: follow },
    notifications: { send },
    ownership: {
      read: async () => ({ rows: { get: () => ({ object, entities }) } }),
    },
    rollouts: {
      onChange: follow,
      statusOf: () => world.rollout,
    },
    failures: {
      of: () => world.failing,
      onChange(it) {
        listener = it;
        return () => {};
      },
    },
    workloads: {
      namespaceSourceOf: () => undefined,
      graph: {
        onChange: follow,
        steering: { isKnown: () => true },
        primaryOf: () => undefined,
        targetOf: () => undefined,
        workloads: () => [{ object }],
        workload: () => world.raw && spec.project(world.raw),
        sourceOf: () => ({ state: world.state, listed: true }),
      },
    },
  };
  let notifier: Notifier;
  return {
    object,
    table,
    send,
    /** Also stands for a restart, or a takeover. */
    async start() {
      await notifier?.stop();
      const lease: any = { transaction: work => work(query) };
      const sent = await SentNotifications.load(query as any, lease);
      notifier = new Notifier(services, sent);
    },
    stop: () => notifier.stop(),
    /** Changes what is known, and lets that last. */
    async be(changes, seconds = 0) {
      Object.assign(world, changes);
      listener([object]);
      await jest.advanceTimersByTimeAsync(seconds * 1000);
    },
    sent: () => send.mock.calls.map(([{ payload }]) => payload),
  };
}
