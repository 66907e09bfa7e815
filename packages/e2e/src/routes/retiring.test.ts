import {
  type CodeHostStandIn,
  repoPath,
  startCodeHostStandIn,
  waitFor,
} from '@capstan-gitops/devcluster';
import { catalogStack } from '../catalog/__testUtils__/catalogStack';
import { namespace, workload } from '../catalog/__testUtils__/manifests';
import { plainCrd, text } from '../forms/__testUtils__/definedKinds';
import { crdOf, katalogOf } from '../forms/__testUtils__/submittedKinds';
import { openArgoCrds } from '../rollouts/__testUtils__/argo';
import { standIns } from './__testUtils__/standIns';
import { SERVICE_TOKEN } from './__testUtils__/testBackend';

const {
  CLOUD,
  GROUP,
  PLATFORM,
  READY,
  bucket,
  crd,
  object,
  ownedBy,
  refTo,
  store,
  viewRole,
} = require(
  repoPath('plugins/capstan-node/src/infrastructure/__testUtils__/manifests'),
);

const token = (name: string, ...permission: string[]) => ({
  type: 'static',
  options: { token: `a-token-that-may-only-${name}`, subject: name },
  accessRestrictions: [{ plugin: 'capstan', permission }],
});

const hosts = {} as Record<'github' | 'gitlab', CodeHostStandIn>;
afterAll(() => Promise.all(Object.values(hosts).map(it => it.stop())));

/** Shops and Stores are committed. Queues go through a stand-in for GitHub, and Notes through one for GitLab. */
const stack = catalogStack({
  on: standIns,
  clusters: ['staging'],
  async prepare() {
    hosts.github = await startCodeHostStandIn('github', stack.git);
    hosts.gitlab = await startCodeHostStandIn('gitlab', stack.git);
    await stack.git.commit({ 'katalog.yaml': katalogOf(['shop', 'queue']) });
    await stack.clusters.staging.admin.apply([
      ...openArgoCrds(),
      crdOf('shop'),
      crdOf('queue'),
      plainCrd(
        'Note',
        { spec: { type: 'object', properties: { text } } },
        GROUP,
      ),
      namespace('apps'),
      namespace('billing-system', { owner: 'retail' }),
      workload('apps/desk', { component: 'desk', owner: 'retail' }),
      namespace('argocd'),
      namespace('till', { owner: 'payments' }),
    ]);
    for (const it of [
      ...PLATFORM,
      crd('unread.example.com', 'Vault'),
      viewRole(GROUP, CLOUD),
    ])
      stack.clusters.staging.restore(it);
  },
  config: () => ({
    host: {
      ownersOnly: true,
      reservedForms: [{ target: 'queue', group: 'group:default/retail' }],
    },
    integrations: {
      github: [hosts.github.integration],
      gitlab: [hosts.gitlab.integration],
    },
    backend: {
      auth: {
        externalAccess: [
          { type: 'static', options: { token: SERVICE_TOKEN, subject: 'a' } },
          token('submit', 'capstan.form.submit'),
          token('retire', 'capstan.form.retire'),
        ],
      },
    },
    capstan: {
      forms: {
        katalogs: [{ url: stack.git.fileUrl('katalog.yaml') }],
        definitions: [{ xrd: `stores.${GROUP}` }, { crd: `notes.${GROUP}` }],
        cluster: 'staging',
        submissionsPerMinute: 100,
        git: { url: stack.git.cloneUrl, folder: 'forms' },
        targets: [
          {
            target: 'queue',
            git: { url: hosts.github.cloneUrl, pullRequest: 'github' },
          },
          {
            target: 'note',
            git: { url: hosts.gitlab.cloneUrl, pullRequest: 'gitlab' },
          },
        ],
      },
    },
  }),
});

async function ask(path: string, who = 'retail', body = undefined) {
  const response = await stack.backstage.fetch(`/api/capstan${path}`, {
    token: who.startsWith('a-token')
      ? who
      : await stack.backstage.signIn(`${who}-dev`),
    ...(body && { method: 'POST', body: JSON.stringify(body) }),
  });
  return { status: response.status, body: await response.json() };
}

const plan = (id: string, who?: string) =>
  ask(`/v1/retirements/${id}?namespace=apps`, who);
const retire = ({ target, version }, who?: string, query = '') =>
  ask(`/v1/retirements${query}`, who, { target, version });

async function file(path: string) {
  const response = await fetch(stack.git.fileUrl(path));
  return response.ok ? response.text() : undefined;
}

const manifest = (
  name: string,
  image = 'shop:1',
  kind = 'Shop',
) => `apiVersion: ${crdOf(kind.toLowerCase()).spec.group}/v1
kind: ${kind}
metadata:
  name: ${name}
  namespace: apps
  labels: { team: retail }
  annotations: { farm.io/owner: retail, farm.io/component: ${name} }
spec: { image: '${image}' }
`;

async function commitShop(name: string) {
  const path = `forms/${name}/shop.yaml`;
  await stack.git.commit({ [path]: manifest(name) });
  return { path, seen: (await plan(`shop/${name}`)).body };
}

const application = (name: string, syncPolicy: object) => ({
  apiVersion: 'argoproj.io/v1alpha1',
  kind: 'Application',
  metadata: { name, namespace: 'argocd' },
  spec: {
    source: { repoURL: stack.git.cloneUrl, path: `forms/${name}` },
    destination: { server: 'https://kubernetes.default.svc' },
    syncPolicy,
  },
  status: {
    resources: [
      {
        group: 'apps',
        kind: 'Deployment',
        namespace: 'apps',
        name: `${name}-deployment`,
      },
    ],
  },
});

describe('what would go', () => {
  it('lists the file, the children, the entity and who depends on it', async () => {
    await commitShop('cart');
    await stack.clusters.staging.admin.apply([
      application('cart', { automated: { prune: true } }),
      workload('apps/cart-deployment', { component: 'cart', owner: 'retail' }),
      workload('till/till', { component: 'till', 'depends-on': 'cart' }),
    ]);
    await waitFor(async () =>
      expect((await plan('shop/cart')).body).toMatchObject({
        files: [
          { path: 'forms/cart/shop.yaml', change: 'removed' },
          { path: 'forms/cart/capstan-placeholder.yaml', change: 'added' },
        ],
        prunings: [
          { subject: "Argo CD's Application cart", pruning: 'automatic' },
        ],
        parts: [
          { kind: 'Deployment', name: 'cart-deployment', fate: 'deleted' },
        ],
        entities: [{ entityRef: 'component:default/cart', fate: 'goes' }],
        dependents: [{ entityRef: 'component:default/till' }],
        unknowns: [],
      }),
    );
  });

  it('keeps an entity that has other workloads, and says if nothing prunes', async () => {
    await commitShop('list');
    const keys = { component: 'list', owner: 'retail' };
    await stack.clusters.staging.admin.apply([
      application('list', { automated: {} }),
      workload('apps/list-deployment', keys),
      workload('apps/list-worker', keys),
    ]);
    await waitFor(async () =>
      expect((await plan('shop/list')).body).toMatchObject({
        files: [{ change: 'removed' }, { path: 'forms/list/.gitkeep' }],
        prunings: [{ pruning: 'manual' }],
        entities: [
          { fate: 'stays', reason: 'It has 1 other object in staging.' },
        ],
      }),
    );
  });
});

describe('what would go with an instance', () => {
  const SECRET = 'a-value-of-the-spec';
  const cloud = (name: string, spec = {}) =>
    bucket(`apps/${name}`, READY, {
      metadata: {
        annotations: { 'crossplane.io/external-name': `acme-${name}` },
      },
      spec: { forProvider: { key: SECRET }, ...spec },
    });

  /** Git has it as retail's. The cluster has it as the given team's. */
  async function order(name: string, owner: string, parts, listed = parts) {
    const live = store(`apps/${name}`, listed.map(refTo), READY);
    live.metadata.annotations = { 'farm.io/owner': owner };
    for (const it of [live, ...parts.map(part => ownedBy(live, part))])
      stack.clusters.staging.restore(it);
    const metadata = {
      name,
      namespace: 'apps',
      annotations: { 'farm.io/owner': 'retail' },
    };
    await stack.git.commit({
      [`forms/stores/${name}.yaml`]: JSON.stringify({
        apiVersion: live.apiVersion,
        kind: 'Store',
        metadata,
      }),
    });
    await stack.eventually(`resource:default/${name}`);
  }

  it('tells what is deleted from what is orphaned, observed or unread', async () => {
    const parts = [
      cloud('data'),
      cloud('backup', { deletionPolicy: 'Orphan' }),
      cloud('shared', { managementPolicies: ['Observe'] }),
    ];
    const unread = object('unread.example.com/v1', 'Vault', 'apps/keys');
    await order('orders', 'retail', parts, [...parts, unread]);
    const seen = await waitFor(async () => {
      const { body } = await plan('store/orders');
      expect(body).toMatchObject({
        parts: [
          { externalName: 'acme-data', isExternal: true, fate: 'deleted' },
          { externalName: 'acme-backup', fate: 'orphaned' },
          { externalName: 'acme-shared', fate: 'observed' },
          { kind: 'Vault', fate: 'unknown' },
        ],
        entities: [{ entityRef: 'resource:default/orders', fate: 'goes' }],
      });
      return body;
    });
    expect(JSON.stringify(seen)).not.toContain(SECRET);
    const { body } = await ask('/entities/resource/default/orders/forms');
    expect(body.resources).toMatchObject([{ canRetire: true }]);
    expect((await retire(seen)).body.commit).toBeDefined();
    expect(await file('forms/stores/orders.yaml')).toBeUndefined();
  });

  it("shows nothing of another team's namesake", async () => {
    await order('ledger', 'payments', [cloud('books')]);
    await waitFor(async () =>
      expect((await plan('store/ledger')).status).toBe(200),
    );
    expect((await plan('store/ledger')).body).toMatchObject({
      parts: [],
      entities: [],
      unknowns: [expect.stringContaining('is not known')],
    });
  });
});

describe('retiring by a commit', () => {
  it('removes only its document, once', async () => {
    const rest = `# The other\n${manifest('stays')}`;
    await stack.git.commit({
      'forms/two.yaml': `${manifest('goes')}---\n${rest}`,
    });
    const { body: seen } = await plan('shop/goes');

    const dry = await retire(seen, 'retail', '?dryRun=true');
    expect(dry.body).toMatchObject({ dryRun: true, path: 'forms/two.yaml' });
    expect(await file('forms/two.yaml')).toContain('goes');

    const answers = await Promise.all([retire(seen), retire(seen)]);
    expect(answers.map(it => it.status)).toEqual([200, 200]);
    expect(answers.filter(it => it.body.commit)).toHaveLength(1);
    expect(await file('forms/two.yaml')).toBe(rest);
    expect((await retire(seen)).body).toMatchObject({ repeated: true });
    expect((await plan('shop/goes')).status).toBe(404);
    expect(stack.backstage.logs()).toMatch(/form-retire.*apps_goes_.*"commit"/);
  });

  it('refuses a version that has changed', async () => {
    const { path, seen } = await commitShop('moved');
    await stack.git.commit({ [path]: manifest('moved', 'shop:2') });
    expect((await retire(seen)).status).toBe(409);
    expect(await file(path)).toBeDefined();
  });

  it('does not take a file that it cannot read for a retirement', async () => {
    const { path, seen } = await commitShop('broken');
    await stack.git.commit({ [path]: `${manifest('broken')}  {` });
    const { status } = await retire(seen);
    await stack.git.commit({ [path]: null });
    expect(status).toBe(409);
  });

  it('refuses a resource that is defined twice', async () => {
    const { seen } = await commitShop('twice');
    await stack.git.commit({ 'forms/copy.yaml': manifest('twice') });
    const refusal = expect.stringContaining('more than once');
    expect((await plan('shop/twice')).body).toMatchObject({ refusal });
    expect(await retire(seen)).toMatchObject({
      status: 409,
      body: { message: refusal },
    });
  });

  it.each([
    ['payments', 'Only its owner'],
    ['a-token-that-may-only-submit', 'capstan.form.retire'],
    ['a-token-that-may-only-retire', 'capstan.form.submit'],
  ])('refuses %s', async (who, reason) => {
    const name = `guarded-${who}`;
    const { path, seen } = await commitShop(name);
    const refused = {
      status: 403,
      body: { message: expect.stringContaining(reason) },
    };
    expect(await plan(`shop/${name}`, who)).toMatchObject(refused);
    expect(await retire(seen, who)).toMatchObject(refused);
    expect(await file(path)).toBeDefined();
  });

  it.each([
    ['?dryrun=true', {}],
    ['', { dryRun: true }],
    ['', { version: 'apps_../x_00' }],
    ['', { version: undefined }],
  ])('refuses the query "%s" with %j', async (query, more) => {
    const body = { target: 'shop', version: 'apps_x_00', ...more };
    expect((await ask(`/v1/retirements${query}`, 'retail', body)).status).toBe(
      400,
    );
  });
});

it('opens one pull request, and removes nothing until it is merged', async () => {
  const path = 'forms/queues/jobs.yaml';
  await stack.git.commit({ [path]: manifest('jobs', 'queue:1', 'Queue') });
  const { body: seen } = await plan('queue/jobs');
  const answers = await Promise.all([retire(seen), retire(seen)]);
  const [request, ...others] = await hosts.github.pullRequests();
  const pullRequestUrl = request.url;
  expect(others).toEqual([]);
  expect(answers).toMatchObject([
    { body: { pullRequestUrl } },
    { body: { pullRequestUrl } },
  ]);
  expect((await plan('queue/jobs')).body.underWay).toEqual({ pullRequestUrl });
  expect(await file(path)).toBeDefined();

  await hosts.github.merge(request.number);
  expect(await file(path)).toBeUndefined();
  expect((await retire(seen)).body).toMatchObject({ repeated: true });
});

describe('a form from a schema', () => {
  const note = {
    target: 'note',
    name: 'memo',
    namespace: 'apps',
    owner: 'retail',
    component: 'desk',
    spec: { text: 'a' },
  };
  const faultsOf = async (more: object) =>
    (await ask('/v1/preview', 'retail', { ...note, name: 'draft', ...more }))
      .body.violations;
  const card = async () =>
    (await ask('/entities/component/default/desk/forms')).body.resources;

  const acceptsNote = async () => expect(await faultsOf({})).toEqual([]);
  beforeAll(async () => {
    await stack.eventually('desk');
    await waitFor(acceptsNote);
  });

  it('creates, edits and retires by merge requests', async () => {
    async function merge({ body }) {
      const request = (await hosts.gitlab.pullRequests()).find(
        it => it.url === body.pullRequestUrl,
      );
      await hosts.gitlab.merge(request.number);
    }
    const made = await ask('/v1/apply', 'retail', note);
    const { path } = made.body;
    expect(await file(path)).toBeUndefined();
    await merge(made);
    const written = await file(path);
    expect(written).toContain('text: a');

    const [{ version }] = await waitFor(async () => {
      const found = await card();
      expect(found).toMatchObject([{ name: 'memo', canRetire: true }]);
      return found;
    });
    const edit = { target: 'note', spec: { text: 'b' } };
    await merge(await ask(`/v1/apply?version=${version}`, 'retail', edit));
    expect(await file(path)).toBe(written.replace('text: a', 'text: b'));

    const { body: seen } = await plan('note/memo');
    const retired = await retire(seen);
    const { pullRequestUrl } = retired.body;
    expect((await retire(seen)).body).toMatchObject({
      pullRequestUrl,
      repeated: true,
    });
    expect(await file(path)).toBeDefined();
    await merge(retired);
    expect(await file(path)).toBeUndefined();
  });

  it.each([
    [{ namespace: 'kube-system' }, 'is for Kubernetes or its tools'],
    [{ namespace: 'argocd' }, 'is for Kubernetes or its tools'],
    [{ namespace: 'crossplane-system' }, 'is for Kubernetes or its tools'],
    [{ component: '' }, 'is required'],
    [{ component: 'nowhere' }, 'no page would list'],
  ])('refuses %j', async (more, reason) => {
    const [key] = Object.keys(more);
    expect(await faultsOf(more)).toMatchObject([
      { key, severity: 'error', message: expect.stringContaining(reason) },
    ]);
    const entry = { ...note, name: 'draft', ...more };
    expect((await ask('/v1/apply', 'retail', entry)).status).toBe(
      key === 'namespace' ? 403 : 422,
    );
  });

  it("takes a team's own namespace, whatever its name", async () => {
    expect(await faultsOf({ namespace: 'billing-system' })).toEqual([]);
  });

  it("does not give a resource without an owner to its namesake component's", async () => {
    const metadata = { name: 'desk', namespace: 'argocd' };
    await stack.git.commit({
      'forms/platform.yaml': JSON.stringify({
        apiVersion: `${GROUP}/v1`,
        kind: 'Note',
        metadata,
      }),
    });
    expect(
      await ask('/v1/retirements/note/desk?namespace=argocd'),
    ).toMatchObject({
      status: 403,
      body: { message: expect.stringContaining('has no owner') },
    });
    expect((await card()).map(it => it.name)).not.toContain('desk');
  });
});

it('says why a deleted entity comes back, before and after', async () => {
  await stack.clusters.staging.admin.apply(
    workload('apps/phoenix', { component: 'phoenix', owner: 'retail' }),
  );
  const { uid, annotations } = (await stack.eventually('phoenix')).metadata;
  expect(annotations).not.toHaveProperty(['capstan/restored-at']);
  expect(
    (await ask('/entities/component/default/phoenix/origin')).body,
  ).toMatchObject({
    isProvided: true,
    anchors: [
      {
        objects: [{ kind: 'Deployment', name: 'phoenix' }],
        remedy: expect.stringContaining('farm.io/ignore'),
      },
    ],
  });

  await stack.backstage.fetch(`/api/catalog/entities/by-uid/${uid}`, {
    method: 'DELETE',
  });
  await stack.eventually('phoenix', {
    metadata: { annotations: { 'capstan/restored-at': expect.any(String) } },
  });
  expect(stack.backstage.logs()).toMatch(/Putting back.*default\/phoenix/);
});
