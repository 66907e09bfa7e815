import {
  repoPath,
  startArgoCdStandIn,
  waitFor,
} from '@capstan-gitops/devcluster';
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import {
  catalogStack,
  placementsOf,
} from '../catalog/__testUtils__/catalogStack';
import {
  catalogInfo,
  entity,
  workload,
} from '../catalog/__testUtils__/manifests';

const service = (name: string, owner: string) => ({
  [`services/${name}/catalog-info.yaml`]: catalogInfo(
    entity('Component', name, { owner }),
  ),
  [`services/${name}/production/app.json`]: JSON.stringify(
    workload(`${name}/${name}`),
  ),
});

const clone = mkdtempSync(join(tmpdir(), 'capstan-clone-'));
let argoCd;
afterAll(async () => {
  await argoCd?.stop();
  rmSync(clone, { recursive: true });
});

const stack = catalogStack({
  clusters: ['production'],
  async prepare() {
    await stack.git.commit(service('cart', 'retail'));
    argoCd = await startArgoCdStandIn({
      git: stack.git,
      clusters: [stack.clusters.production],
      settings: { CAPSTAN_POLICY_PATH: repoPath('catalog/policies') },
    });
    await git('clone', stack.git.cloneUrl, '.');
  },
});

async function git(...args: string[]) {
  const identity = [
    '-c',
    'user.name=Test',
    '-c',
    'user.email=test@example.com',
  ];
  const env = {
    PATH: process.env.PATH,
    GIT_CONFIG_GLOBAL: '/dev/null',
    GIT_CONFIG_NOSYSTEM: '1',
  };
  return (
    await promisify(execFile)('git', [...identity, ...args], {
      cwd: clone,
      env,
    })
  ).stdout.trim();
}

async function push(files: Record<string, string>) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(clone, path)), { recursive: true });
    writeFileSync(join(clone, path), text);
  }
  await git('add', '.');
  await git('commit', '-m', 'Change the shop');
  await git('push');
  return git('rev-parse', 'HEAD');
}

const cartPlacement = async () =>
  (await stack.deployments('cart')).placements[0];
const cartDeployment = () =>
  stack.clusters.production.admin.get(workload('cart/cart'));

it('shows an owner change and a new service, and takes both back on a revert', async () => {
  await stack.eventually('cart', {
    spec: { owner: 'retail' },
    metadata: { annotations: { 'argocd/app-name': 'cart-production' } },
  });
  const before = await cartDeployment();

  const commit = await push({
    ...service('cart', 'payments'),
    ...service('till', 'stores'),
  });
  await stack.eventually('cart', { spec: { owner: 'payments' } });
  const till = await stack.eventually('till', {
    spec: { owner: 'stores', type: 'website' },
  });
  expect(placementsOf(till)).toEqual(['production/till/Deployment/till']);
  await waitFor(async () =>
    expect(JSON.stringify((await cartPlacement()).argo)).toContain(
      stack.git.commitUrl(commit),
    ),
  );
  const after = await cartDeployment();
  expect(after.metadata.annotations['farm.io/owner']).toContain('payments');
  expect(after.spec).toEqual(before.spec);

  await git('revert', '--no-edit', 'HEAD');
  await git('push');
  await stack.eventually('cart', { spec: { owner: 'retail' } });
  await stack.gone('till');
});

it("shows a policy's warning in the Policy tab's data", () =>
  waitFor(async () => {
    const policy = await stack.json(
      '/api/capstan/entities/component/default/cart/policy',
    );
    expect(JSON.stringify(policy)).toContain(
      'Every container should have a readiness probe.',
    );
  }));

it.each([
  [
    'a syntax error',
    () => '{"kind": "Deployment", "apiVersion": "apps/v1", "metadata": ',
    /app\.json/,
  ],
  ['nothing to render', () => '', /empty|no objects|nothing/i],
  [
    'a denied object',
    () => {
      const object = workload('cart/other');
      object.spec.template.spec.containers[0].securityContext = {
        privileged: true,
      };
      return JSON.stringify(object);
    },
    /Containers must not be privileged/,
  ],
])(
  'removes nothing on a commit with %s, and shows why',
  async (_, content, reason) => {
    const before = [
      (await stack.get('cart')).metadata.uid,
      (await cartDeployment()).metadata.uid,
    ];
    await push({ 'services/cart/production/app.json': content() });
    await waitFor(async () =>
      expect(JSON.stringify((await cartPlacement()).argo)).toMatch(reason),
    );
    expect([
      (await stack.get('cart')).metadata.uid,
      (await cartDeployment()).metadata.uid,
    ]).toEqual(before);
  },
);
