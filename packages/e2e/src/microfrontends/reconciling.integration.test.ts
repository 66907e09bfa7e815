import { repoPath, waitFor } from '@capstan-gitops/devcluster';
import { polyfeaLab, resource, service } from './__testUtils__/polyfeaLab';
import { sampleTest } from './__testUtils__/sampleTests';

const lab = polyfeaLab();
const { stack, admin, status } = lab;

const CLASS = 'resource:default/store';
const store = (more = {}, id = 'store') =>
  resource('MicroFrontendClass', id, { baseUri: '/', title: 'Store', ...more });
const microFrontend = (id: string, spec: object) =>
  resource('MicroFrontend', id, {
    modulePath: 'main.js',
    frontendClass: 'store',
    ...spec,
  });
const element = (id: string, spec = {}) =>
  resource('WebComponent', id, { element: 'x-a', displayRules: [{}], ...spec });

const cart = microFrontend('shop/cart', {
  service: { name: 'web' },
  dependsOn: ['theme'],
});
const theme = microFrontend('side/theme', {
  service: { uri: 'https://cdn.example.test' },
});
const banner = element('side/banner', { microFrontend: { name: 'theme' } });
const deployment = {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: {
    namespace: 'shop',
    name: 'web',
    annotations: { 'farm.io/component': 'checkout', 'farm.io/owner': 'retail' },
  },
  spec: {
    selector: { matchLabels: { app: 'web' } },
    template: {
      metadata: { labels: { app: 'web' } },
      spec: { containers: [{ name: 'web', image: 'web' }] },
    },
  },
};

const condition = (found, type: string) =>
  found.conditions.find(it => it.type === type);
const registered = ({ metadata }) =>
  JSON.parse(metadata.annotations['capstan/microfrontends'] ?? '[]')
    .map(it => `${it.cluster}/${it.namespace}/${it.kind}/${it.name}`)
    .sort();
const related = ({ relations }, type: string) =>
  relations.filter(it => it.type === type).map(it => it.targetRef);
const versions = () =>
  Promise.all(
    ['checkout', 'theme', CLASS].map(async ref => {
      const { uid, annotations } = (await stack.get(ref)).metadata;
      return [ref, uid, annotations['capstan/revision']];
    }),
  );

it('starts to reconcile when the CRDs are installed', async () => {
  await stack.sourceState('lab', 'MicroFrontend', 'not-installed');
  await lab.install(repoPath('deploy/crds/cluster-class'));
  await admin().apply([store(), cart, theme, banner, deployment]);

  await status(store(), { phase: 'Ready', acceptedMicroFrontends: 2 });
  await status(banner, { phase: 'Ready' });
  const pending = await status(cart, { phase: 'Pending' });
  expect(condition(pending, 'ServiceResolved').reason).toBe('ServiceNotFound');
  await stack.eventually('cart', { spec: { type: 'website' } });

  await admin().apply(service('shop/web', 'web'));
  await status(cart, {
    phase: 'Ready',
    resolvedServiceURL: 'http://web.shop.svc.cluster.local:80',
  });
  await waitFor(() =>
    expect(stack.backstage.logs()).toContain('microfrontend-status'),
  );
});

it('puts them in the catalog, also from a cluster that is limited to a namespace', async () => {
  await stack.gone('cart');
  await stack.eventually('checkout', found => {
    expect(registered(found)).toEqual(['lab/shop/MicroFrontend/cart']);
    expect(related(found, 'dependsOn')).toEqual([
      'component:default/theme',
      CLASS,
    ]);
  });
  await stack.eventually('theme', found =>
    expect(registered(found)).toEqual([
      'lab/side/MicroFrontend/theme',
      'lab/side/WebComponent/banner',
      'narrow/side/MicroFrontend/theme',
      'narrow/side/WebComponent/banner',
    ]),
  );
  await stack.eventually(CLASS, found => {
    expect(found.spec.type).toBe('microfrontend-class');
    expect(registered(found)).toHaveLength(2);
    expect(related(found, 'dependencyOf')).toEqual([
      'component:default/checkout',
      'component:default/theme',
    ]);
  });
});

it('follows a policy as it narrows and widens, with no change to the catalog', async () => {
  const before = await versions();
  const { conditions } = await status(theme, { phase: 'Ready' });
  const namespacePolicy = { from: 'FromNamespaces', namespaces: ['shop'] };
  await admin().apply(store({ namespacePolicy }));

  const rejected = await status(theme, {
    phase: 'Rejected',
    rejectionReason: expect.stringContaining('Namespace not allowed'),
    frontendClassRef: { accepted: false },
  });
  expect(condition(rejected, 'FrontendClassBound')).toEqual(
    condition({ conditions }, 'FrontendClassBound'),
  );
  await status(banner, { phase: 'Pending' });
  await status(store(), {
    acceptedMicroFrontends: 1,
    rejectedMicroFrontends: 1,
  });
  const unmet = expect.arrayContaining([
    expect.objectContaining({ type: 'DependenciesResolved', status: 'False' }),
  ]);
  await status(cart, { conditions: unmet });
  expect(await versions()).toEqual(before);

  await admin().apply(store({ namespacePolicy: { from: 'All' } }));
  const accepted = await status(theme, { phase: 'Ready' });
  expect(accepted).not.toHaveProperty('rejectionReason');
  await status(cart, { conditions: Array(5).fill(expect.anything()) });
  await status(banner, { phase: 'Ready' });
  await status(store(), { rejectedMicroFrontends: 0 });
  expect(await versions()).toEqual(before);
});

it('changes no entity and no status through a restart in an outage', async () => {
  const before = await versions();
  await stack.backstage.kill();
  await stack.clusters.lab.stopApiServer();
  const earlier = lab.writes().length;
  await stack.backstage.restart();
  await stack.sourceState('lab', 'MicroFrontend', 'stale');
  expect(await versions()).toEqual(before);

  await stack.clusters.lab.startApiServer();
  // Any needless write would be made in the pass that writes this one, or before.
  const marker = element('shop/marker');
  await waitFor(() => admin().apply(marker), { timeoutMs: 60_000 });
  await status(marker, { phase: 'Ready' });
  await waitFor(() =>
    expect([...new Set(lab.writes().slice(earlier))]).toEqual([
      'webcomponents/marker/status',
    ]),
  );
  expect(await versions()).toEqual(before);
});

sampleTest(lab, 'latest');

it('binds across namespaces once classes are namespaced', async () => {
  await lab.install(repoPath('deploy/crds/namespaced-class'));
  await stack.gone('theme');
  await stack.eventually('checkout', it => expect(registered(it)).toEqual([]));

  const same = store({ namespacePolicy: { from: 'Same' } }, 'side/store');
  await admin().apply([same, cart, theme]);
  const frontendClassRef = { name: 'store', namespace: 'side' };
  await status(theme, { phase: 'Ready', frontendClassRef });
  await status(cart, { phase: 'Rejected', frontendClassRef });
  await stack.eventually(CLASS, found =>
    expect(registered(found)).toEqual([
      'lab/side/MicroFrontendClass/store',
      'narrow/side/MicroFrontendClass/store',
    ]),
  );

  await admin().delete(same);
  const failed = await status(theme, { phase: 'Failed' });
  expect(failed.frontendClassRef).toEqual({ name: 'store', accepted: false });
  expect(condition(failed, 'Ready').status).toBe('False');
  expect(condition(failed, 'NamespacePolicyValid')).toBeUndefined();
  await stack.gone(CLASS);
});

sampleTest(lab, 'v0.4');
sampleTest(lab, 'v0.4', 'crds-v0.4');
sampleTest(lab, 'latest', 'crds-latest');
