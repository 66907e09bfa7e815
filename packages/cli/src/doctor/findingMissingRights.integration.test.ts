import {
  freePort,
  kubeconfigFor,
  startControlPlane,
  waitFor,
} from '@capstan-gitops/devcluster';
import { load as parse } from 'js-yaml';
import { join } from 'node:path';
import {
  capstan,
  folder,
  refusal,
  spawnEachCommand,
} from '../__testUtils__/capstan';

spawnEachCommand();

let cluster;
beforeAll(async () => {
  cluster = await startControlPlane({ name: 'lab' });
});
afterAll(() => cluster?.stop());

const fileWith = content => join(folder({ file: content }), 'file');
const context = (token, more = {}) => ({ ...cluster, token, ...more });
const kubeconfig = (...contexts) => fileWith(kubeconfigFor(...contexts));
const newcomer = async name =>
  kubeconfig(context(await cluster.createToken('portal', name)));

const doctor = (file, ...args) =>
  capstan(['doctor', '--kubeconfig', file, ...args]);
const diagnosis = (file, ...args) =>
  JSON.parse(doctor(file, '-o', 'json', ...args).stdout).clusters[0];
const states = (file, ...args) =>
  Object.fromEntries(
    diagnosis(file, ...args).features.map(it => [it.name, it.state]),
  );
const passes = (file, ...args) =>
  waitFor(() => expect(doctor(file, ...args).status).toBe(0));

it('finds nothing missing with the roles of deploy/', async () => {
  const file = kubeconfig(context((await cluster.capstanToken()).token));
  await passes(file);
  expect(states(file)).toMatchObject({
    workloads: 'ok',
    policy: 'ok',
    flux: 'ok',
    flagger: 'ok',
    'rollout-actions': 'not-granted',
    'flux-actions': 'not-granted',
  });
  expect(diagnosis(file)).toMatchObject({
    user: 'system:serviceaccount:backstage:capstan',
    warnings: [],
    remedy: [],
  });

  const { status, stdout } = doctor(file, '--feature', 'rollout-actions');
  expect(status).toBe(1);
  expect(stdout).toContain('cannot patch: rollouts/status (argoproj.io)');
});

it('prints roles that make up for what is missing, also one after the other', async () => {
  const file = await newcomer('first');
  for (const args of [['--feature', 'workloads'], []]) {
    const { status, stdout } = doctor(file, ...args);
    expect(status).toBe(1);
    await cluster.kubectl(['apply', '-f', '-'], { input: stdout });
    await passes(file, ...args);
  }
  expect(states(file)['rollout-actions']).toBe('not-granted');
});

it('asks only for Roles where namespaces are limited', async () => {
  const file = await newcomer('limited');
  const { remedy, features } = diagnosis(file, '-n', 'portal, default');
  expect(features.find(it => it.name === 'flagger').state).toBe('missing');
  expect(JSON.stringify(remedy[0].rules)).toContain('canaries');
  expect(remedy.map(it => `${it.kind} ${it.metadata.namespace}`)).toEqual([
    'Role portal',
    'RoleBinding portal',
    'Role default',
    'RoleBinding default',
  ]);
  await cluster.admin.apply(remedy.slice(0, 2));
  await passes(file, '-n', 'portal');
  expect(states(file, '-n', 'portal').operators).toBe('not-used');
  expect(states(file, '-n', 'default').workloads).toBe('missing');
});

it("checks the rules of the user's own role, and asks for no more than is missing", async () => {
  const role = verbs =>
    fileWith(
      `\uFEFFapiVersion: rbac.authorization.k8s.io/v1\r\nkind: ClusterRole\r\nmetadata: {name: shops}\r\nrules:\r\n- {apiGroups: [acme.dev], resources: [shops], verbs: [${verbs}]}\r\n---\r\n`,
    );
  const file = await newcomer('shopper');
  const first = ['--feature', 'rollouts', '--role', role('get')];
  await cluster.admin.apply(diagnosis(file, ...first).remedy);
  await passes(file, ...first);
  expect(
    diagnosis(file, ...first, '--role', role('get, patch')).remedy[0].rules,
  ).toEqual([
    { apiGroups: ['acme.dev'], resources: ['shops'], verbs: ['patch'] },
  ]);
});

it('tells a cluster that cannot be checked from one that lacks rights, and checks the others', async () => {
  const url = `https://127.0.0.1:${await freePort()}`;
  const { status, stdout } = doctor(
    kubeconfig(
      context('a-token', { name: 'gone', url }),
      context('an-expired-token', { name: 'refused' }),
      context(cluster.adminToken, { name: 'admin' }),
    ),
  );
  expect(status).toBe(2);
  expect(stdout).toMatch(/gone could not be checked\n.*refused/i);
  expect(stdout).toContain('401, the credentials were refused');
  expect(stdout).toMatch(/Context admin[^]*workloads +ok[^]*can read Secrets/);
  expect(stdout).not.toMatch(/-token|MISSING/);
});

it('signs in as the backend would, also through the oidc provider', async () => {
  const file: any = parse(kubeconfigFor(context('unused')));
  const config = { 'id-token': await cluster.createToken('portal', 'oidc') };
  file.users[0].user = { 'auth-provider': { name: 'oidc', config } };
  expect(diagnosis(fileWith(JSON.stringify(file))).user).toBe(
    'system:serviceaccount:portal:oidc',
  );
});

it('names what is wrong with its arguments', () => {
  const file = kubeconfig(context('unused'));
  const refused = (...args) => refusal({}, ['doctor', ...args]);
  expect(refused(file, '--context', 'lap')).toContain('use one of: lab');
  expect(refused(file, '--feature', 'all')).toMatch(/one of:.*workloads/);
  expect(refused(file, '-n', 'Shop')).toContain('"Shop" cannot be');
  expect(refused(file, '--role', fileWith(''))).toContain('has no rule');
  expect(refused(`${file}.absent`)).toContain('file.absent');
});
