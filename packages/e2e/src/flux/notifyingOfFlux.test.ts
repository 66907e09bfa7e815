import { waitFor } from '@capstan-gitops/devcluster';
import { namespace, workload } from '../catalog/__testUtils__/manifests';
import { rolloutStack } from '../rollouts/__testUtils__/rolloutStack';
import { standIns } from '../routes/__testUtils__/standIns';
import { fluxObject } from './__testUtils__/actionLab';
import { delivered, openFluxCrds } from './__testUtils__/delivered';

const stack = rolloutStack(standIns);
const admin = () => stack.clusters.staging.admin;
beforeAll(() => admin().apply([...openFluxCrds(), namespace('flux-system')]));

const revision = `main@sha1:${'a'.repeat(40)}`;
const condition = (type, status, reason, message = reason) => ({
  type,
  status,
  reason,
  message,
});
const setConditions = (object, ...conditions) =>
  admin().patch(object, { status: { conditions } });
const READY = condition('Ready', 'True', 'Succeeded');

/** Components that one Flux object delivers from a repository of its own. */
async function deliver(kind: string, name: string, paths: string[]) {
  const source = fluxObject(
    'GitRepository',
    `flux-system/${name}`,
    { url: 'https://github.com/shop/ops' },
    { artifact: { revision } },
  );
  const sourceRef = { kind: source.kind, name };
  const names = paths.map(it => it.split('/')[1]);
  const objects = delivered(
    kind,
    `flux-system/${name}`,
    paths.map((it, at) => workload(it, { component: names[at] })),
    {
      spec: { sourceRef, chart: { spec: { chart: name, sourceRef } } },
      status: {
        lastAppliedRevision: revision,
        lastAttemptedRevision: revision,
      },
    },
  );
  await admin().apply([source, ...objects]);
  for (const it of names) await stack.eventually(it);
  return { source, owner: objects[0] };
}

async function inbox(who: string, about: string) {
  const { body } = await stack.ask(who, '/api/notifications?limit=100');
  return body.notifications
    .map(it => it.payload)
    .filter(it => it.description.includes(`flux-system/${about} `));
}
const expectInbox = (who: string, about: string, expected: object[]) =>
  waitFor(async () => expect(await inbox(who, about)).toMatchObject(expected));

it('tells each team once of a failing source, and of its return', async () => {
  const paths = ['shop/cart', 'shop/search', 'till/pay'];
  const { source } = await deliver('Kustomization', 'apps', paths);
  await setConditions(
    source,
    condition(
      'Ready',
      'False',
      'AuthenticationFailed',
      'authentication required',
    ),
  );
  await expectInbox('retail', 'apps', [
    {
      title: 'cart has a failed delivery in staging',
      description:
        'GitRepository flux-system/apps in staging fails. That concerns Deployment shop/cart in staging and 1 more of your workloads: authentication required',
    },
  ]);
  await expectInbox('payments', 'apps', [
    { title: 'pay has a failed delivery in staging' },
  ]);

  await setConditions(source, READY);
  await expectInbox('retail', 'apps', [
    { title: 'cart can be delivered again in staging', severity: 'low' },
  ]);
});

it('tells of a rollback with its cause, and of no routine run', async () => {
  const routine = await deliver('Kustomization', 'calm', ['shop/calm']);
  const { owner } = await deliver('HelmRelease', 'orders', ['shop/orders']);
  await setConditions(
    routine.owner,
    condition('Ready', 'Unknown', 'Progressing'),
  );
  await setConditions(
    owner,
    condition('Ready', 'False', 'RollbackSucceeded'),
    condition(
      'Released',
      'False',
      'UpgradeFailed',
      'Helm upgrade failed: timed out waiting',
    ),
    condition(
      'Remediated',
      'True',
      'RollbackSucceeded',
      'Helm rollback succeeded',
    ),
  );
  await expectInbox('retail', 'orders', [
    {
      description: expect.stringMatching(
        /timed out waiting.*rollback succeeded/,
      ),
    },
  ]);
  expect(await inbox('retail', 'calm')).toEqual([]);
  expect(await inbox('payments', 'orders')).toEqual([]);

  const delivery = {
    provider: 'flux',
    kind: 'HelmRelease',
    phase: 'Rolled back',
  };
  const invoke = async (name: string, input: object) =>
    (
      await stack.ask(
        'retail',
        `/api/capstan/.backstage/actions/v1/actions/capstan:${name}/invoke`,
        input,
      )
    ).body.output;
  const listed = {
    items: [{ delivery, diagnosis: { title: 'Change was rolled back' } }],
  };
  expect(
    (await stack.ask('retail', '/api/capstan/environments?search=orders')).body,
  ).toMatchObject(listed);
  expect(await invoke('list-rollouts', { search: 'orders' })).toMatchObject(
    listed,
  );
  expect(
    await invoke('get-deployments', { entityRef: 'orders' }),
  ).toMatchObject({ placements: [{ delivery }] });

  await setConditions(owner, READY);
  await expectInbox('retail', 'orders', [
    { title: 'orders can be delivered again in staging' },
  ]);
});

it("tells a team nothing of a neighbour's failed check", async () => {
  const { owner } = await deliver('Kustomization', 'tenants', [
    'shop/shelf',
    'till/vault',
  ]);
  const message =
    "health check failed after 5m: timeout waiting for: [Deployment/till/vault status: 'InProgress']";
  await setConditions(
    owner,
    condition('Ready', 'False', 'HealthCheckFailed', message),
  );
  await expectInbox('payments', 'tenants', [
    { title: 'vault has a failed delivery in staging' },
  ]);
  expect(await inbox('retail', 'tenants')).toEqual([]);
});
