import { capstanRoles, waitFor } from '@capstan-gitops/devcluster';
import {
  catalogInfo,
  entity,
  namespace,
  workload,
} from '../../catalog/__testUtils__/manifests';
import { crd, QUEUES, widget, WIDGETS } from './manifests';
import { CAPSTAN, CART, CORE_REFS, optIn, related } from './operatorStack';

const OPERATOR_KINDS =
  /^(clusterroles|subscriptions|widgets|validatingwebhookconfigurations)$/;

export function outageTests(stack) {
  const revoke = (cluster, file: string) =>
    cluster.admin.delete(optIn(file).find(it => it.kind.endsWith('Binding')));

  it('remembers a use while its CRD cannot be watched, until the CRD goes', async () => {
    const { admin } = stack.clusters.staging;
    const gears = served =>
      crd('gears.acme.example.com', 'Gear', {
        versions: [{ name: 'v1', served }],
      });
    const usedBy = found => found.metadata.annotations['capstan/uses-crds'];
    const mill = workload('shop/mill', { component: 'mill' });
    await admin.apply([
      gears(true),
      mill,
      { ...widget('shop/cog', { component: 'mill' }), kind: 'Gear' },
    ]);
    await stack.eventually('mill', found =>
      expect(usedBy(found)).toContain('gears'),
    );

    await admin.apply(gears(false));
    await stack.flush();
    // Once more, so that the ended watch no longer prompts a second look.
    await stack.flush();
    expect(usedBy(await stack.get('mill'))).toContain('gears');

    await admin.delete(gears(false));
    await stack.eventually('mill', found =>
      expect(usedBy(found)).toBeUndefined(),
    );
    await admin.delete(mill);
    await stack.gone('api:default/gears.acme.example.com');
  });

  it('changes no entity through an outage, withdrawn rights and a restart during both, says what it cannot read, and catches up', async () => {
    const { staging, production } = stack.clusters;
    await stack.git.commit({
      'ledger.yaml': catalogInfo(entity('Component', 'ledger')),
    });
    await stack.register('ledger.yaml');
    // Otherwise Capstan could learn of its owner only after the snapshot.
    await stack.eventually('ledger');
    await staging.admin.apply([
      workload('shop/till', { component: 'till' }),
      widget('shop/drawer', { component: 'till' }),
      namespace('pay'),
      widget('pay/own', { component: 'ledger' }),
    ]);
    for (const name of ['till', 'ledger'])
      await stack.eventually(name, found =>
        expect(related(found, 'consumesApi')).toHaveLength(1),
      );
    await stack.flush();
    const refs = [...CORE_REFS, 'till', 'ledger'];
    const before = await stack.snapshot(refs);

    await production.stopApiServer();
    await stack.answers('/operators/queues', {
      installs: [{}, { health: 'unknown', stale: expect.any(Object) }],
    });
    await stack.backstage.kill();
    await revoke(staging, 'operator-evidence');
    await revoke(staging, 'operator-instances');
    // These roles, too, let Capstan read Events.
    const bindings = capstanRoles({}).filter(
      ({ kind, metadata }) =>
        kind.endsWith('Binding') &&
        [
          'capstan-diagnosis',
          'capstan-flagger',
          'capstan-infrastructure',
        ].includes(metadata.name),
    );
    for (const binding of bindings) await staging.admin.delete(binding);
    await staging.admin.delete(widget('shop/drawer'));
    await stack.backstage.restart();
    await stack.answers(CART, ({ gaps }) =>
      expect(gaps.map(it => `${it.cluster} ${it.topic} ${it.state}`)).toEqual([
        'staging roles forbidden',
        'staging webhooks forbidden',
        'staging instances forbidden',
        'production crds stale',
      ]),
    );
    await stack.flush();
    expect(await stack.snapshot(refs)).toEqual(before);
    await stack.answers('/operators/queues', ({ installs: [install] }) => {
      expect(install.managers[0].leader.state).toBe('unknown');
      expect(install.events).toBeUndefined();
      expect(install.gaps.map(it => it.topic)).toContain('leases');
    });

    // An unreachable cluster never gives a clean list.
    const get = (path: string) => stack.backstage.fetch(path);
    const path = '/api/v1/kubernetes/crds';
    expect((await get(`${path}?cluster=production`)).status).toBe(503);
    expect((await get(`${path}/example.com`)).status).toBe(503);
    const { headers } = await get(path);
    expect(headers.get('Capstan-Unread-Clusters')).toBe('production');
    const schema = `/api/capstan${CART}/${WIDGETS}/schema?cluster=production`;
    expect((await get(schema)).status).toBe(503);

    const { clusters } = await stack.json('/api/capstan/clusters');
    const states = clusters[0].sources.map(it => it.state);
    // A right that is optional is no fault of the cluster.
    expect(states).not.toContain('forbidden');

    await staging.admin.apply([
      ...optIn('operator-instances'),
      ...optIn('operator-evidence'),
      ...bindings,
    ]);
    await staging.admin.delete(crd(QUEUES, 'Queue'));
    await production.startApiServer();
    await stack.eventually('till', found =>
      expect(related(found, 'consumesApi')).toEqual([]),
    );
    expect(await stack.has('queues')).toBe(true);
    await production.admin.delete(crd(QUEUES, 'Queue'));
    await stack.gone('queues');
    await stack.gone(`api:default/${QUEUES}`);

    for (const { admin } of [staging, production])
      await admin.apply(crd(QUEUES, 'Queue'));
  });
}

export function restartTests(stack) {
  it('forgets a CRD that was deleted while it was down', async () => {
    await stack.backstage.kill();
    for (const { admin } of Object.values(stack.clusters))
      await admin.delete(crd(QUEUES, 'Queue'));
    await stack.backstage.restart();
    await stack.gone(`api:default/${QUEUES}`);
  });

  it('watches nothing and withdraws its entities when switched off', async () => {
    const { staging } = stack.clusters;
    await stack.backstage.kill();
    const start = staging.requests(CAPSTAN).length;
    await stack.backstage.restart({
      config: stack.config({ capstan: { operators: { enabled: false } } }),
    });
    await stack.gone('widget-operator');
    await stack.eventually('cart', found =>
      expect(related(found, 'dependsOn')).toEqual([]),
    );
    await waitFor(() => {
      const lists = staging
        .requests(CAPSTAN)
        .slice(start)
        .filter(it => it.verb === 'list')
        .map(it => it.resource);
      expect(lists).toContain('deployments');
      expect(lists.filter(it => OPERATOR_KINDS.test(it))).toEqual([]);
    });
    const answer = await stack.backstage.fetch(`/api/capstan${CART}`);
    expect((await answer.json()).error).toMatchObject({
      message: expect.stringContaining('capstan.operators.enabled'),
      switchedOff: true,
    });
  });
}
