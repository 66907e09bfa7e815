import { waitFor } from '@capstan-gitops/devcluster';
import { workload } from '../catalog/__testUtils__/manifests';
import { application } from '../rollouts/__testUtils__/argo';
import { rolloutStack } from '../rollouts/__testUtils__/rolloutStack';
import { standIns } from './__testUtils__/standIns';

const stack = rolloutStack(standIns);
const names = ['a', 'b', 'c', 'd', 'e', 'f'].map(it => `cart-${it}`);
const destination = { name: 'production', namespace: 'shop' };
const apps = names.map(name => application(name, destination, 'a'));

async function inbox() {
  const { body } = await stack.ask('retail', '/api/notifications');
  return body.notifications.map(it => it.payload);
}

const setConditions = (...conditions) =>
  Promise.all(
    apps.map(it =>
      stack.clusters.production.admin.patch(it, { status: { conditions } }),
    ),
  );

it('tells a team of all its failing Applications in few notifications, across a restart, and of their end', async () => {
  await stack.clusters.production.admin.apply([
    ...apps,
    ...names.map(name =>
      workload(`shop/${name}`, {
        component: name,
        'argocd.argoproj.io/tracking-id': `${name}:apps/Deployment:shop/${name}`,
      }),
    ),
  ]);
  for (const name of names) await stack.eventually(name);
  await setConditions({
    type: 'ComparisonError',
    message: 'Failed to load target state: connection refused',
  });
  const told = await waitFor(async () => {
    const all = await inbox();
    for (const name of names) expect(JSON.stringify(all)).toContain(name);
    return all;
  });
  expect(told.length).toBeLessThanOrEqual(4);
  expect(told[0].description).toMatch(/Argo CD cannot render.*refused/);

  await stack.backstage.restart();
  await setConditions();
  const title = expect.stringContaining('can be delivered again');
  await waitFor(async () =>
    expect(await inbox()).toMatchObject(told.map(() => ({ title }))),
  );
});
