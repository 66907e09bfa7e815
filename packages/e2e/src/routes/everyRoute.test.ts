import { installPolyfeaCrds, waitFor } from '@capstan-gitops/devcluster';
import { catalogStack } from '../catalog/__testUtils__/catalogStack';
import { namespace, workload } from '../catalog/__testUtils__/manifests';
import { crdOf, katalogOf } from '../forms/__testUtils__/submittedKinds';
import { standIns } from './__testUtils__/standIns';
import { SERVICE_TOKEN } from './__testUtils__/testBackend';

const CART = '/entities/component/default/cart';
const CRD = 'shops.platform.myorg.io';
const ENTRY = { target: 'shop', name: 'new', team: 'retail', image: 'shop:1' };
const LIMITED_TOKEN = 'a-token-that-may-only-act-on-rollouts';

/** Each route that reads: the feature that serves it, and a part of its answer. */
const ENTITY_ROUTES = [
  ['/deployments', undefined, { placements: [{ name: 'cart' }] }],
  ['/history', 'history', { items: [], environments: ['staging'] }],
  ['/holds', undefined, { holds: [] }],
  ['/origin', undefined, { isProvided: true, anchors: [{}] }],
  ['/infrastructure', 'infrastructure', { trees: [], withheld: [], gaps: [] }],
  ['/promotions', undefined, { enabled: false, offers: [], items: [] }],
  ['/metrics', 'rollouts', { environment: 'staging', components: 1 }],
  ['/policy', 'policy', { status: 'no-engine', total: 0 }],
  ['/policy/summary', 'policy', { status: 'no-engine' }],
  ['/resources', 'operators', { clusters: ['staging'] }],
  [`/resources/${CRD}/schema`, 'operators', { fields: [{ name: 'spec' }] }],
  [`/resources/${CRD}/instances`, 'operators', { watched: false }],
  ['/microfrontends', 'microfrontends', { microFrontends: [] }],
  ['/microfrontends/explain', 'microfrontends', {}],
  ['/forms', 'forms', { resources: [] }],
];
const OTHER_ROUTES = [
  ['/clusters', undefined, { clusters: [{ name: 'staging' }], errors: [] }],
  ['/problems', undefined, { items: [{ object: { name: 'untidy' } }] }],
  ['/coverage?search=cart', undefined, { items: [{ status: 'catalogued' }] }],
  ['/holds', undefined, { holds: [], mayConfirm: true }],
  ['/environments?search=cart', 'rollouts', { items: [{ name: 'cart' }] }],
  ['/environments/matrix?search=cart', 'rollouts', { total: 1 }],
  ['/v1/kubernetes/rollouts', 'rollouts', []],
  ['/policy', 'policy', { policies: [] }],
  ['/policy/results', 'policy', { total: 0 }],
  ['/policy/unattached', 'policy', { total: 0 }],
  ['/operators', 'operators', { items: expect.any(Array) }],
  ['/operators/platform.myorg.io', 'operators', { installs: [{}] }],
  ['/v1/kubernetes/crds/platform.myorg.io', 'operators', [{ name: CRD }]],
  ['/v1/schema', 'forms', { items: [{ target: 'shop' }] }],
  ['/v1/schema?target=shop', 'forms', { fields: { image: {} } }],
  ['/v1/resources/shop/new?namespace=apps', 'forms', { phase: 'absent' }],
];
const READS = [
  ...ENTITY_ROUTES.map(([path, ...rest]) => [CART + path, ...rest]),
  ...OTHER_ROUTES,
];
/** It answers with text, and needs a kubelet: see logs/readingLogs.integration.test.ts. */
const LOG = `${CART}/pods/staging/shop/cart/cart-1/log`;
/** It answers only for the API of a definition: see definitionApis.test.ts. */
const USAGE = `${CART}/usage`;
const FORM_WRITES = ['/v1/preview', '/v1/apply', '/v1/proposals'];

function shopStack(capstan = {}) {
  const stack = catalogStack({
    on: standIns,
    clusters: ['staging'],
    async prepare() {
      const { staging } = stack.clusters;
      await installPolyfeaCrds(staging);
      await staging.admin.apply([
        crdOf('shop'),
        namespace('apps'),
        namespace('shop', { owner: 'retail' }),
        workload('shop/cart', { component: 'cart' }),
        workload('shop/untidy', { component: 'untidy', links: 'ftp://files' }),
      ]);
      await stack.git.commit({ 'katalog.yaml': katalogOf(['shop']) });
    },
    config: () => ({
      host: { ownersOnly: true },
      backend: {
        auth: {
          externalAccess: [
            { type: 'static', options: { token: SERVICE_TOKEN, subject: 'a' } },
            {
              type: 'static',
              options: { token: LIMITED_TOKEN, subject: 'b' },
              accessRestrictions: [
                { plugin: 'capstan', permission: 'capstan.rollout.act' },
              ],
            },
          ],
        },
      },
      capstan: {
        forms: {
          katalogs: [{ url: stack.git.fileUrl('katalog.yaml') }],
          cluster: 'staging',
          git: { url: stack.git.cloneUrl },
        },
        ...capstan,
      },
    }),
  });
  beforeAll(() => stack.eventually('cart'));

  /** Gives the status and the body. With a body, it posts. */
  async function ask(path: string, token = undefined, body = undefined) {
    const response = await stack.backstage.fetch(`/api/capstan${path}`, {
      token,
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    });
    return { status: response.status, body: await response.json() };
  }
  const as = (team: string) => stack.backstage.signIn(`${team}-dev`);
  return { stack, ask, as };
}

describe('with every feature on', () => {
  const { stack, ask, as } = shopStack();

  it.each(READS)('%s answers', (path, _feature, body) =>
    waitFor(async () =>
      expect(await ask(path)).toMatchObject({ status: 200, body }),
    ),
  );

  it.each(READS)('%s refuses who lacks a token or the right', async path => {
    expect((await ask(path, null)).status).toBe(401);
    expect((await ask(path, LIMITED_TOKEN)).status).toBe(403);
  });

  it.each(ENTITY_ROUTES)("an entity's %s is its owner's", async path => {
    const statusOf = async (name: string, team: string) =>
      (await ask(`/entities/component/default/${name}${path}`, await as(team)))
        .status;
    await waitFor(async () =>
      expect(await statusOf('cart', 'retail')).toBe(200),
    );
    expect(await statusOf('cart', 'payments')).toBe(403);
    expect(await statusOf('nothing', 'retail')).toBe(404);
    expect(await statusOf('a%20b', 'retail')).toBe(400);
  });

  it.each([
    ['/problems?limit=201', 'limit'],
    ['/problems?cluster=a&cluster=b', 'cluster'],
    ['/coverage?status=gone', 'status'],
    ['/environments?offset=-1', 'offset'],
    ['/environments/matrix?differing=maybe', 'differing'],
    ['/v1/kubernetes/rollouts?componentId=a:b:c', 'componentId'],
    [`${CART}/history?before=yesterday`, 'before'],
    [`${CART}/policy?result=bad`, 'result'],
    [`${CART}/resources/${CRD}/instances?limit=none`, 'limit'],
    [`${CART}/infrastructure/events?kind=Bucket&name=a`, 'cluster'],
    ['/operators?operator=a&operator=b', 'operator'],
    ['/v1/schema?target=a&target=b', 'target'],
  ])('%s names the wrong field', async (path, field) => {
    expect(await ask(path)).toMatchObject({
      status: 400,
      body: { error: { message: expect.stringMatching(`^${field}: `) } },
    });
  });

  it("gives a definition's usage to nobody who lacks a token or the right", async () => {
    expect((await ask(USAGE, null)).status).toBe(401);
    expect((await ask(USAGE, LIMITED_TOKEN)).status).toBe(403);
    expect((await ask(USAGE, await as('payments'))).status).toBe(403);
    expect((await ask(USAGE, await as('retail'))).status).toBe(404);
  });

  it('gives no log to who lacks a token or the right', async () => {
    expect((await ask(LOG, null)).status).toBe(401);
    expect((await ask(LOG, LIMITED_TOKEN)).status).toBe(403);
    expect((await ask(LOG, await as('payments'))).status).toBe(403);
  });

  it('lets only those who may delete any entity confirm a hold', async () => {
    const confirm = async (id: string, token = undefined) =>
      (await ask(`/holds/staging/${id}/confirm`, token, {})).status;
    expect(await confirm('a', null)).toBe(401);
    expect(await confirm('a', await as('retail'))).toBe(403);
    expect(await confirm('NOT-AN-ID')).toBe(400);
    expect(await confirm('over')).toBe(409);
  });

  it.each(FORM_WRITES)('%s refuses strangers and bad bodies', async path => {
    expect((await ask(path, null, ENTRY)).status).toBe(401);
    expect((await ask(path, LIMITED_TOKEN, ENTRY)).status).toBe(403);
    expect((await ask(path, undefined, [])).status).toBe(400);
    const unknown = { ...ENTRY, target: 'nothing' };
    expect((await ask(path, undefined, unknown)).status).toBe(400);
  });

  it('previews a filled-in form, and commits it', async () => {
    const entry = { ...ENTRY, name: 'till' };
    const token = await as('retail');
    expect(await ask('/v1/preview', token, entry)).toMatchObject({
      status: 200,
      body: { violations: [] },
    });
    const { body } = await ask('/v1/apply', token, entry);
    expect(body).toMatchObject({ commit: expect.any(String) });
    const file = await fetch(stack.git.fileUrl(body.path));
    expect(await file.text()).toContain('shop:1');
  });
});

describe('with the optional features off', () => {
  const features = new Set(READS.map(([, feature]) => feature).filter(Boolean));
  const { ask } = shopStack(
    Object.fromEntries(
      [...features, 'logs', 'urls'].map(it => [it, { enabled: false }]),
    ),
  );
  const switchedOff = (feature: string) => ({
    status: 404,
    body: {
      error: {
        switchedOff: true,
        message: expect.stringContaining(`capstan.${feature}.enabled`),
      },
    },
  });

  it.each([
    ...READS.filter(([, feature]) => feature),
    [LOG, 'logs'],
    [USAGE, 'infrastructure'],
    [`${CART}/infrastructure/events`, 'infrastructure'],
  ])('%s names the setting', async (path, feature) => {
    expect(await ask(path)).toMatchObject(switchedOff(feature));
  });

  it.each([...FORM_WRITES, '/v1/retirements'])(
    '%s names the setting',
    async path => {
      expect(await ask(path, undefined, ENTRY)).toMatchObject(
        switchedOff('forms'),
      );
    },
  );

  it.each(['promotions', 'rollbacks'])(
    'POST /%s names the setting',
    async route => {
      expect(await ask(`${CART}/${route}`, undefined, {})).toMatchObject(
        switchedOff('promotions'),
      );
    },
  );

  it.each(READS.filter(([, feature]) => !feature))(
    '%s still answers',
    (path, _feature, body) =>
      waitFor(async () =>
        expect(await ask(path)).toMatchObject({ status: 200, body }),
      ),
  );
});
