import { waitFor } from '@capstan-gitops/devcluster';
import {
  catalogStack,
  placementsOf,
  problemsOf,
} from './__testUtils__/catalogStack';
import {
  catalogInfo,
  entity,
  namespace,
  workload,
} from './__testUtils__/manifests';

const UNLISTED_HOST = 'http://127.0.0.1:9/apps';

const stack = catalogStack({
  clusters: ['production'],
  env: { NODE_OPTIONS: '--max-old-space-size=512' },
  config: () => ({
    catalog: { rules: [{ allow: ['Component', 'API', 'Location', 'User'] }] },
    capstan: {
      workloads: {
        catalogUrl: {
          allowedPrefixes: [stack.git.fileUrl('apps'), UNLISTED_HOST],
          sharedPrefixes: [stack.git.fileUrl('apps/shared')],
        },
        claims: [{ owner: 'stores', namespaces: ['stores'] }],
      },
    },
  }),
  prepare: () =>
    stack.clusters.production.admin.apply([
      namespace('shop', { owner: 'retail' }),
      namespace('guest'),
      namespace('kiosk', { owner: 'kiosks' }),
    ]),
});

const pointing = new Map();
function point(
  name: string,
  url = stack.git.fileUrl(`apps/${name}.yaml`),
  space = 'shop',
) {
  const id = `${space}/${name}`;
  pointing.set(id, workload(id, { component: name, 'catalog-url': url }));
  return stack.clusters.production.admin.apply(pointing.get(id));
}

// Their files would be read again every second.
afterEach(async () => {
  for (const object of pointing.values())
    await stack.clusters.production.admin.delete(object);
  pointing.clear();
});

const commit = (name: string, ...entities: object[]) =>
  stack.git.commit({ [`apps/${name}.yaml`]: catalogInfo(...entities) });
const withProblem = (name: string, text: string | RegExp) =>
  stack.eventually(name, found => expect(problemsOf(found)).toMatch(text));

it("makes one entity with Git's fields and the cluster's facts, and follows commits", async () => {
  const api = entity('API', 'cart-api', {
    definition: { $text: './cart-api.txt' },
  });
  await stack.git.commit({ 'apps/cart-api.txt': 'openapi: 3.1.0' });
  await commit(
    'cart',
    entity('Component', 'cart', { providesApis: ['cart-api'] }),
    api,
  );
  const object = await point('cart');
  const url = stack.git.fileUrl('apps/cart.yaml');
  const found = await stack.eventually('cart', {
    metadata: {
      k8sAnnotationSync: true,
      k8sCatalogUrl: url,
      annotations: { 'backstage.io/managed-by-location': `url:${url}` },
    },
    spec: { owner: 'payments', type: 'website', providesApis: ['cart-api'] },
  });
  expect(placementsOf(found)).toEqual(['production/shop/Deployment/cart']);
  await stack.eventually('api:default/cart-api', {
    spec: { definition: 'openapi: 3.1.0' },
  });

  await commit(
    'cart',
    entity('Component', 'cart', { owner: 'retail' }),
    entity('API', 'cart-v2'),
  );
  await stack.eventually('cart', {
    metadata: { uid: found.metadata.uid },
    spec: { owner: 'retail' },
  });
  await stack.eventually('api:default/cart-v2');
  await stack.gone('api:default/cart-api');

  await stack.clusters.production.admin.delete(object);
  await stack.gone('cart');
  await stack.gone('api:default/cart-v2');
});

it('keeps the uid when the URL moves', async () => {
  await commit('old', entity('Component', 'mover', {}, { title: 'Old' }));
  await commit('new', entity('Component', 'mover', {}, { title: 'New' }));
  await point('mover', stack.git.fileUrl('apps/old.yaml'));
  const { uid } = (
    await stack.eventually('mover', { metadata: { title: 'Old' } })
  ).metadata;
  await point('mover', stack.git.fileUrl('apps/new.yaml'));
  await stack.eventually('mover', { metadata: { title: 'New', uid } });
});

it("keeps the uids of the file's other entities when the URL moved while Backstage was down", async () => {
  const entities = (title: string) => [
    entity('Component', 'sleeper'),
    entity('API', 'sleeper-api', {}, { title }),
  ];
  await commit('before', ...entities('Before'));
  await commit('after', ...entities('After'));
  await point('sleeper', stack.git.fileUrl('apps/before.yaml'));
  const { uid } = (await stack.eventually('api:default/sleeper-api')).metadata;

  await stack.backstage.kill();
  await point('sleeper', stack.git.fileUrl('apps/after.yaml'));
  await stack.backstage.restart();
  const moved = await stack.eventually('api:default/sleeper-api', {
    metadata: { title: 'After' },
  });
  expect(moved.metadata.uid).toBe(uid);
});

it('takes an API whose definition is larger than the catalog accepts in a request', async () => {
  const definition = 'é: x\n'.repeat(100_000);
  await commit(
    'large',
    entity('Component', 'large'),
    entity('API', 'large-api', { definition }),
  );
  await point('large');
  const { spec } = await stack.eventually('api:default/large-api');
  expect(spec.definition === definition).toBe(true);
});

it('follows a Location in the file', async () => {
  await commit('part', entity('Component', 'whole'));
  await commit(
    'whole',
    entity('Location', 'all', { targets: ['./part.yaml', './whole.yaml'] }),
  );
  await point('whole');
  await stack.eventually('whole', { spec: { owner: 'payments' } });
  expect(await stack.has('location:default/all')).toBe(false);
});

it('passes over a missing optional target of a Location', async () => {
  await commit(
    'lenient',
    entity('Location', 'extras', {
      target: './none.yaml',
      presence: 'optional',
    }),
    entity('Component', 'lenient'),
  );
  await point('lenient');
  const found = await stack.eventually('lenient', {
    spec: { owner: 'payments' },
  });
  expect(problemsOf(found)).toBe('');
});

it('uses the other files while a required target fails, and keeps what that one gave', async () => {
  const location = entity('Location', 'parts', {
    targets: ['./flaky-api.yaml'],
  });
  await commit('flaky-api', entity('API', 'flaky'));
  await commit('sturdy', location, entity('Component', 'sturdy'));
  await point('sturdy');
  await stack.eventually('api:default/flaky');

  await stack.git.commit({
    'apps/flaky-api.yaml': null,
    'apps/sturdy.yaml': catalogInfo(
      location,
      entity('Component', 'sturdy', { type: 'library' }),
    ),
  });
  await stack.eventually('sturdy', { spec: { type: 'library' } });
  await withProblem(
    'sturdy',
    /flaky-api.yaml was not found. The other files are used/,
  );
  expect(await stack.has('api:default/flaky')).toBe(true);

  await commit('sturdy', entity('Component', 'sturdy'));
  await stack.gone('api:default/flaky');
});

it('says why an annotated object makes no entity, and when a selector finds strangers', async () => {
  await stack.clusters.production.admin.apply([
    workload('guest/migrate', { component: 'migrate' }, { kind: 'Job' }),
    workload('guest/plain', {}, { kind: 'Job' }),
    workload('guest/nameless', { owner: 'retail' }),
    workload(
      'guest/twin',
      { component: 'twin', owner: 'retail' },
      { app: 'backend' },
    ),
    workload('guest/stranger', {}, { app: 'backend' }),
  ]);
  const strangers = /selector, app=backend, also finds another workload's pods/;
  await waitFor(async () => {
    const { items } = await stack.json('/api/capstan/problems?limit=200');
    expect(
      items
        .filter(({ object }) =>
          /^(migrate|plain|nameless|twin|stranger)$/.test(object.name),
        )
        .map(({ object, message }) => [object.name, message]),
    ).toEqual([
      ['nameless', 'The workload names no component, so it makes no entity.'],
      ['twin', expect.stringMatching(strangers)],
      ['migrate', 'Jobs are not read as workloads, so it makes no entity.'],
    ]);
  });
  const { problems } = await stack.json(
    '/api/capstan/entities/component/default/twin/deployments',
  );
  expect(problems).toMatchObject([
    { type: 'selector', message: expect.stringMatching(strangers) },
  ]);
});

it("never displaces a registered entity, or another namespace's component", async () => {
  await stack.git.commit({
    'registered.yaml': catalogInfo(
      entity('API', 'ledger', { owner: 'retail' }),
    ),
  });
  await stack.register('registered.yaml');
  await stack.clusters.production.admin.apply(
    workload('shop/victim', { component: 'victim' }),
  );
  await stack.eventually('api:default/ledger');
  await stack.eventually('victim');

  await commit(
    'greedy',
    entity('Component', 'greedy'),
    entity('API', 'ledger'),
    entity('Component', 'victim'),
    entity('API', 'greedy-api'),
  );
  await point('greedy', undefined, 'guest');
  await stack.eventually('api:default/greedy-api');
  expect((await stack.get('api:default/ledger')).spec.owner).toBe('retail');
  expect((await stack.get('victim')).spec.owner).toBe('group:default/retail');
});

it('yields to the same file registered as a location, and carries on without it', async () => {
  await commit('twice', entity('Component', 'twice'));
  await point('twice');
  await stack.eventually('twice');
  const unregister = await stack.register('apps/twice.yaml');
  const withOrigin = (origin: string) => ({
    metadata: {
      k8sAnnotationSync: true,
      annotations: { 'backstage.io/managed-by-origin-location': origin },
    },
  });
  await stack.eventually(
    'twice',
    withOrigin(`url:${stack.git.fileUrl('apps/twice.yaml')}`),
  );
  await unregister();
  await stack.eventually('twice', withOrigin('capstan:clusters'));
});

it('leaves a usable entity and a visible reason when the file cannot be used', async () => {
  await stack.git.commit({
    'apps/broken.yaml': 'kind: Component\nmetadata: [unclosed\n',
    'apps/invalid.yaml': catalogInfo(
      entity('Component', 'invalid', { owner: undefined }),
    ),
    'apps/lacking.yaml': catalogInfo(entity('Component', 'someone-else')),
    'apps/ruled.yaml': catalogInfo(
      entity('Component', 'ruled'),
      entity('Group', 'admins'),
    ),
    'apps/huge.yaml': `# ${'x'.repeat(1024 * 1024)}`,
    'apps/leaky.yaml': catalogInfo(
      entity(
        'Component',
        'leaky',
        {},
        { description: { $text: '../apps-private/key.txt' } },
      ),
    ),
    'apps/impostor.yaml': catalogInfo(
      entity('Component', 'impostor', { owner: 'stores' }),
    ),
    'apps/cased.yaml': catalogInfo(
      entity('Component', 'cased', {}, { labels: { Tier: 'a', tier: 'b' } }),
    ),
    'apps/sprawling.yaml': catalogInfo(
      entity('Component', 'sprawling', { ports: Array(100_000).fill(80) }),
    ),
    'apps-private/outside.yaml': catalogInfo(entity('Component', 'outside')),
  });
  const cases = [
    ['missing', /missing\.yaml was not found/],
    ['broken', /not a valid catalog-info file: line \d/],
    ['invalid', /not valid: .*owner/],
    ['lacking', /does not define component:default\/lacking/],
    ['ruled', /group:default\/admins, which catalog\.rules does not allow/],
    ['cased', /metadata\.labels .* only in letter case/],
    ['sprawling', /not valid: the catalog would not check it/],
    ['huge', /larger than 1 MiB/],
    ['leaky', /key\.txt is outside the allowed repositories/],
    [
      'impostor',
      /group:default\/stores, for which this namespace may not speak/,
    ],
    [
      'outside',
      /outside the allowed repositories/,
      stack.git.fileUrl('apps-private/outside.yaml'),
    ],
    [
      'climber',
      /outside the allowed repositories/,
      `${stack.git.fileUrl('apps')}/..%2Fapps-private/outside.yaml`,
    ],
    ['unlisted', /not allowed to read/, `${UNLISTED_HOST}/catalog-info.yaml`],
    ['local', /catalog-url: A value was dropped/, 'file:///catalog-info.yaml'],
  ] as const;
  for (const [name, , url] of cases) await point(name, url);
  for (const [name, reason] of cases) {
    expect(await withProblem(name, reason)).toMatchObject({
      metadata: { k8sAnnotationSync: true },
      spec: { owner: 'group:default/retail' },
    });
  }
  expect(await stack.has('group:default/admins')).toBe(false);
  expect(await stack.has('someone-else')).toBe(false);
  expect(
    stack.git.requestCount('apps-private/outside.yaml') +
      stack.git.requestCount('apps-private/key.txt'),
  ).toBe(0);
  expect((await stack.deployments('missing')).problems).toMatchObject([
    { type: 'catalog-url' },
  ]);

  await commit('missing', entity('Component', 'missing'));
  await stack.eventually('missing', found =>
    expect([found.spec.owner, found.status]).toEqual(['payments', undefined]),
  );
});

it('lets a file pull in only its own folder and the shared ones, and quotes none', async () => {
  const pulling = (name: string, description: object) => ({
    [`apps/mine/${name}.yaml`]: catalogInfo(
      entity('Component', name, {}, { description }),
    ),
  });
  await stack.git.commit({
    'apps/theirs/notes.txt': 'hunter2',
    'apps/theirs/api.yaml': catalogInfo(entity('API', 'theirs')),
    'apps/shared/notes.txt': 'For all',
    'apps/mine/values.txt': 'password: "hunter2\\q"',
    'apps/mine/relay.txt': '$text: ../theirs/notes.txt',
    ...pulling('sharing', { $text: '../shared/notes.txt' }),
    ...pulling('taking', { $text: '../theirs/notes.txt' }),
    ...pulling('relaying', { $yaml: './relay.txt' }),
    ...pulling('garbled', { $yaml: './values.txt' }),
    'apps/mine/labelled.yaml': catalogInfo(
      entity('Component', 'labelled', {}, { labels: { key: 'hunter2!' } }),
    ),
    'apps/mine/locating.yaml': catalogInfo(
      entity('Component', 'locating'),
      entity('Location', 'more', { target: '../theirs/api.yaml' }),
    ),
    'apps/mine/joining.yaml': catalogInfo(
      entity('Component', 'joining'),
      entity('User', 'joiner', { memberOf: ['stores'] }),
    ),
  });
  const outside = /theirs\/\S+ is outside the catalog-url's own repository/;
  const cases = Object.entries({
    taking: outside,
    relaying: outside,
    locating: outside,
    garbled: /values\.txt cannot be parsed: line 1/,
    labelled: /a key or value in metadata\.labels is not/,
    joining: /may not define a User.*privilegedKinds/,
  });
  for (const name of ['sharing', ...cases.map(([it]) => it)])
    await point(name, stack.git.fileUrl(`apps/mine/${name}.yaml`));
  for (const [name, reason] of cases) {
    const found = await withProblem(name, reason);
    expect(JSON.stringify(found)).not.toContain('hunter2');
  }
  await stack.eventually('sharing', { metadata: { description: 'For all' } });
  expect(await stack.has('user:default/joiner')).toBe(false);
  for (const file of ['notes.txt', 'api.yaml'])
    expect(stack.git.requestCount(`apps/theirs/${file}`)).toBe(0);
});

it("gives a team whose name was taken its own file, but no copy of another team's", async () => {
  const owned = (owner: string, title: string) =>
    entity('Component', 'till', { owner }, { title });
  await commit('till', owned('retail', 'First'));
  await commit('till-2', owned('kiosks', 'Second'));
  await point('till');
  await stack.eventually('till', { metadata: { title: 'First' } });
  await point('till', stack.git.fileUrl('apps/till-2.yaml'), 'kiosk');
  await stack.eventually('till-kiosks', { metadata: { title: 'Second' } });

  await stack.git.commit({ 'apps/till-2.yaml': '' });
  const kept = await withProblem('till-kiosks', /last good version is kept/);
  expect(kept.metadata.title).toBe('Second');

  await point('till', undefined, 'kiosk');
  const found = await withProblem('till-kiosks', /not used under another name/);
  expect([found.metadata.title, found.spec.owner]).toEqual([
    undefined,
    'group:default/kiosks',
  ]);
  expect(placementsOf(await stack.get('till'))).toEqual([
    'production/shop/Deployment/till',
  ]);
});

it('refuses the costliest files and annotations within its capped heap', async () => {
  const merges = Array.from(
    { length: 30 },
    (_, n) => `a${n + 1}: &a${n + 1} {<<: [*a${n}, *a${n}, *a${n}]}\n`,
  );
  const cases = [
    ['dense', `x: [${'a,'.repeat(490_000)}]`, /more than 250,000 keys/],
    ['deep', `x: ${'['.repeat(50_000)}${']'.repeat(50_000)}`, /64 levels/],
    ['merging', `a0: &a0 {}\n${merges.join('')}`, /expand to more than 10 MB/],
    ['blank', '---\n'.repeat(60_000), /more than 10,000 documents/],
  ] as const;
  await stack.git.commit(
    Object.fromEntries(
      cases.map(([name, text]) => [`apps/${name}.yaml`, text]),
    ),
  );
  await stack.clusters.production.admin.apply(
    workload('shop/wordy', { component: 'wordy', tags: 'a,'.repeat(120_000) }),
  );
  for (const [name] of cases) await point(name);
  for (const [name, , reason] of cases) await withProblem(name, reason);
  await stack.eventually('wordy', found =>
    expect(problemsOf(found)).toMatch(/8,?192/),
  );
});

it('keeps the last good version through every later failure, and a restart', async () => {
  await commit(
    'kept',
    entity('Component', 'kept', {}, { title: 'Good' }),
    entity('API', 'kept-api'),
  );
  await point('kept');
  await stack.eventually('api:default/kept-api');
  const expectKept = async (reason: RegExp) => {
    const found = await withProblem('kept', reason);
    expect(found.metadata.title).toBe('Good');
    expect(problemsOf(found)).toContain('The last good version is kept');
    expect(await stack.has('api:default/kept-api')).toBe(true);
  };

  await stack.git.commit({ 'apps/kept.yaml': 'a: [' });
  await expectKept(/not a valid catalog-info file/);
  await commit(
    'kept',
    entity('Component', 'kept', { type: 7 }),
    entity('API', 'kept-api'),
  );
  await expectKept(/is not valid: .*type/);
  await stack.git.commit({ 'apps/kept.yaml': '' });
  await expectKept(/does not define/);
  await stack.git.commit({ 'apps/kept.yaml': null });
  await expectKept(/was not found/);

  await stack.backstage.kill();
  stack.git.failWith(403);
  await stack.backstage.restart();
  await expectKept(/could not be read: .*403/);
  stack.git.failWith();
  await commit('kept', entity('Component', 'kept', {}, { title: 'Better' }));
  await waitFor(async () =>
    expect((await stack.get('kept')).metadata.title).toBe('Better'),
  );
});
