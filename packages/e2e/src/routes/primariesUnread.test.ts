import {
  FLAGGER_KINDS,
  installStandInCrds,
  waitFor,
} from '@capstan-gitops/devcluster';
import { catalogStack } from '../catalog/__testUtils__/catalogStack';
import { namespace, workload } from '../catalog/__testUtils__/manifests';
import { SteeredService } from '../rollouts/__testUtils__/SteeredService';
import { standIns } from './__testUtils__/standIns';

const stack = catalogStack({
  on: standIns,
  clusters: ['production'],
  async prepare() {
    const { production } = stack.clusters;
    await installStandInCrds(production, FLAGGER_KINDS);
    await production.admin.apply(namespace('shop', { owner: 'retail' }));
    await new SteeredService(production.admin, 'shop/cart').start();
  },
  config: () => ({ capstan: { workloads: { adoption: { enabled: true } } } }),
});

const shows = expected =>
  waitFor(async () => {
    const { placements } = await stack.deployments('cart');
    expect(placements.filter(it => it.kind !== 'Service')).toMatchObject([
      { name: 'cart', ...expected },
    ]);
  });

it('a primary changes no entity across a cold start in an outage, nor when Canaries cannot be read', async () => {
  const { production } = stack.clusters;
  const { metadata } = await stack.eventually('cart');
  await shows({ rollout: { provider: 'flagger' } });

  await production.stopApiServer();
  await stack.backstage.restart();
  await shows({ observed: false });
  expect((await stack.get('cart')).metadata).toEqual(metadata);

  await stack.backstage.kill();
  await production.startApiServer();
  await production.admin.delete({
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'ClusterRole',
    metadata: { name: 'capstan-flagger' },
  });
  await stack.backstage.restart();
  await shows({
    health: 'healthy',
    replicas: { ready: 1 },
    versions: { serving: ['app:1'] },
    gaps: [{ part: 'flagger', state: 'forbidden' }],
  });
  await production.admin.apply(workload('shop/later', { component: 'later' }));
  await stack.eventually('later');
  expect((await stack.get('cart')).metadata).toEqual(metadata);
  expect(await stack.has('cart-primary')).toBe(false);
  const { items } = await stack.json('/api/capstan/environments?search=cart');
  expect(items).toMatchObject([{ name: 'cart', health: 'healthy' }]);
});
