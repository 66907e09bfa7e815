import { labWith } from './__testUtils__/lab';
import {
  bucket,
  claimOf,
  failing,
  HOURS_AGO,
  madeBy,
  object,
  webApp,
} from './__testUtils__/manifests';

it('leads from a claim to the error of its bucket', async () => {
  const all = claimOf('shop/orders', [bucket('shop/logs', failing('denied'))]);
  const { shows } = await labWith(all);
  await shows(all[0], {
    role: 'claim',
    health: 'degraded',
    children: [{ role: 'composite', children: [{ role: 'managed' }] }],
    causes: [{ object: { name: 'logs' }, message: 'denied', since: HOURS_AGO }],
  });
});

it("finds a kro instance's parts by their labels", async () => {
  const app = webApp('shop/web', 'ConfigMap,Deployment.apps,Secret');
  const { shows } = await labWith([
    app,
    madeBy(app, object('v1', 'ConfigMap', 'shop/web')),
    madeBy(app, object('apps/v1', 'Deployment', 'shop/web')),
  ]);
  await shows(app, {
    hasSecrets: true,
    children: [
      { kind: 'ConfigMap', health: 'healthy', partName: 'configmap' },
      { kind: 'Deployment', role: 'workload' },
    ],
  });
});
