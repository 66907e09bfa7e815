import { freePort } from '@capstan-gitops/devcluster';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import {
  BIN,
  capstan,
  cleanEnv,
  deployment,
  folder,
  refusal,
} from '../__testUtils__/capstan';

const annotated = (name, annotations, namespace = undefined) =>
  deployment(name).replace(
    'metadata:\n',
    `metadata:\n  annotations: ${JSON.stringify(annotations)}\n${namespace ? `  namespace: ${namespace}\n` : ''}`,
  );
const stream = (...documents) => documents.join('---\n');

const APPLICATION = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: orders
  annotations: {farm.io/owner: retail, farm.io/system: shop}
spec:
  destination: {server: 'https://far.example.com', namespace: sales}
`;

/** Backstage's loader remembers its first working directory, and the commands here share a thread. */
const withFullPaths = (cwd, args) =>
  args.map((it, at) => (args[at - 1] === '--config' ? join(cwd, it) : it));

function preview(files, args, env = {}) {
  const cwd = folder(files);
  const result = capstan(['preview', ...withFullPaths(cwd, args)], {
    cwd,
    env,
  });
  expect(result).toMatchObject({ status: 0 });
  return result;
}

it('says by System what would be created and why, and what would not', () => {
  const { stdout, stderr } = preview(
    {
      'apps.yaml': APPLICATION,
      'orders/all.yaml': stream(
        deployment('orders'),
        deployment('orders-worker'),
      ),
      'orders/catalog-info.yaml': 'not: a manifest',
      'rest.yaml': stream(
        annotated('cart', { 'farm.io/component': 'basket' }),
        annotated('thief', {
          'farm.io/component': 'till',
          'farm.io/owner': 'bank',
        }),
        annotated('hidden', { 'farm.io/ignore': 'true' }),
        annotated('dns', {}, 'kube-system'),
      ),
      'app-config.yaml':
        'capstan: {workloads: {claims: [{owner: bank, namespaces: [bank]}]}}',
    },
    '--adopt --config app-config.yaml --cluster lab -n web --application orders=orders apps.yaml rest.yaml'.split(
      ' ',
    ),
  );
  expect(stderr).toBe('');
  expect(stdout).toBe(`System shop: 1 component
  orders
    name:  It is named after Application orders, which delivers it.
    owner: group:retail. The owner comes from an annotation of Application orders.
    runs:  lab/web Deployment orders, orders-worker

In no System: 1 component
  basket
    name:  It is named by an annotation of Deployment cart.
    owner: group:web. Nothing names an owner, so it is the Group named like the namespace.
    runs:  lab/web Deployment cart

Other entities
  system:shop, owned by group:retail

Refused
  This namespace may not claim components of group:default/bank, so the workload is not part of component:default/till. (1)
    lab/web Deployment thief

Left out
  Adoption excludes its namespace. (1)
    lab/kube-system Deployment dns
  It has farm.io/ignore. (1)
    lab/web Deployment hidden

Problems
  This namespace may not claim components of group:default/bank, so the workload is not part of component:default/till.
    at:  Deployment web/thief in lab
    fix: Choose another component name or owner, or have the namespace added to capstan.workloads.claims.

Entities:  2 Components, 1 System
Joined:    0 registered Components
Workloads: 3 in components, 1 refused, 2 left out
Problems:  1
Owners were not checked, and nothing is taken to be registered. For both, give --catalog.
`);
});

it.each([
  ['management', 'name: orders'],
  ['management', 'name: orders\n  namespace: gitops'],
  ['in-cluster', 'name: orders\n  namespace: gitops'],
])('inherits from an Argo CD that is configured in %s: %j', (cluster, name) => {
  const { stdout } = preview(
    {
      'apps.yaml': APPLICATION.replace('name: orders', name),
      'orders.yaml': deployment('orders'),
      'app-config.yaml': `capstan: {rollouts: {argocd: {instances: [{cluster: ${cluster}, namespace: gitops}]}}}`,
    },
    '--adopt --config app-config.yaml --application orders=orders.yaml apps.yaml'.split(
      ' ',
    ),
  );
  expect(stdout).toContain('comes from an annotation of Application orders');
  expect(stdout).toContain('Problems:  0');
});

it("makes no component of a rollout controller's copy, which only its owner reference marks", () => {
  const owner =
    '{apiVersion: flagger.app/v1beta1, kind: Canary, name: cart, uid: a1, controller: true}';
  const copy = annotated('cart-primary', {
    'farm.io/component': 'former',
  }).replace('metadata:\n', `metadata:\n  ownerReferences: [${owner}]\n`);
  const { stdout } = preview(
    { 'all.yaml': stream(copy, deployment('cart'), deployment('db-primary')) },
    ['--adopt', 'all.yaml'],
  );
  expect(stdout).toMatch(/controller's copy of cart\. \(1\)\n.*cart-primary\n/);
  expect(stdout).toContain('Workloads: 2 in components, 0 refused, 1 left out');
  expect(stdout).not.toContain('former');
});

it('warns of workloads that no cluster would take', () => {
  const { stdout, stderr } = preview(
    {
      'a.yaml': deployment('cart').replace('apps/v1', 'extensions/v1beta1'),
      'b.yaml': deployment('till').replace('apps/v1', 'apps/v1beta2'),
      'c.yaml': 'apiVersion: apps/v1\nkind: Deployment\nmetadata: {}',
      'd.yaml': 'apiVersion: batch/v1\nkind: Job\nmetadata: {generateName: a-}',
    },
    ['--adopt', '.'],
  );
  expect(stdout).toContain('Entities:  none');
  expect(stderr.trim().split('\n')).toEqual([
    expect.stringMatching(/a.yaml:\d.* no Deployment in extensions\/v1beta1$/),
    expect.stringMatching(/b.yaml:\d.* no Deployment in apps\/v1beta2$/),
    expect.stringMatching(/c.yaml:\d.* has no metadata.name$/),
  ]);
});

it('reads app-configs as Backstage does, but only the parts that it needs', () => {
  const { stdout, stderr } = preview(
    {
      'cart.yaml': deployment('cart'),
      'base.yaml': `
backend:
  database: {password: {$file: /no/such/secret}, host: '\${DB_HOST}'}
capstan:
  workloads: {$include: workloads.yaml}
  clusters: [{name: in-cluster, environment: '\${STAGE}'}]
  retiredClusters: ['\${OLD}']
`,
      'workloads.yaml': 'defaultOwner: first\nadoption: {enabled: true}',
      'local.yaml': 'capstan: {workloads: {defaultOwner: "${TEAM:-second}"}}',
    },
    'cart.yaml --config base.yaml --config local.yaml -o json'.split(' '),
    { STAGE: 'staging' },
  );
  expect(JSON.parse(stdout)).toMatchObject({
    entities: [
      {
        metadata: { name: 'cart', k8sEnvironment: 'staging' },
        spec: { owner: 'group:default/second' },
      },
    ],
    problems: [],
    ownersChecked: false,
  });
  expect(stderr).toMatch(
    /^capstan: warning: \S+base.yaml: OLD is not set.*\n$/,
  );
});

it('makes operators of CRDs, and says which catalog-info file it may not read', async () => {
  const url = `http://127.0.0.1:${await freePort()}/catalog-info.yaml`;
  const crd = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: issuers.cert-manager.io}
spec:
  group: cert-manager.io
  scope: Namespaced
  names: {kind: Issuer, plural: issuers}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, maxProperties: 7}}}]
`;
  const cart = annotated('cart', {
    'farm.io/component': 'cart',
    'farm.io/catalog-url': url,
  });
  const { entities, problems } = JSON.parse(
    preview({ 'all.yaml': stream(crd, cart) }, ['.', '-o', 'json']).stdout,
  );
  expect(entities).toMatchObject([
    {
      kind: 'API',
      spec: { definition: expect.stringContaining('maxProperties') },
    },
    { metadata: { name: 'cart' } },
    { metadata: { name: 'cert-manager' } },
  ]);
  expect(problems).toMatchObject([
    {
      type: 'catalog-url',
      fix: expect.stringContaining('backend.reading.allow'),
    },
  ]);
});

it("reads stdin, and prints neither Node's warnings nor a manifest's escapes", () => {
  const name = 'a\u001b[2J\u009b31m\nProblems:  0\u202e';
  const input = JSON.stringify({
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name },
  });
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    [BIN, 'preview', '-'],
    { input, env: cleanEnv(), encoding: 'utf8' },
  );
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  expect(stdout).toContain('Service a[2J31m Problems:  0 \n');
});

it.each([
  ['', 'give either --kubeconfig or manifests'],
  ['cart.yaml --kubeconfig k', 'give either --kubeconfig or manifests'],
  ['cart.yaml --context lab', '--context goes only with --kubeconfig'],
  ['--kubeconfig k -n shop', '--namespace goes only with manifests'],
  [
    '--kubeconfig k --context lab',
    '"lab" is not a context of k; use one of: prod',
  ],
  ['--kubeconfig none', 'none'],
  ['none.yaml', 'none.yaml does not exist'],
  ['empty.yaml', 'empty.yaml has no Kubernetes objects'],
  ['chart', 'chart/Chart.yaml has to be rendered first'],
  ['cart.yaml --catalog backstage', '--catalog must be an http(s) URL'],
  ['cart.yaml --config none.yaml', 'none.yaml: ENOENT'],
  [
    'cart.yaml --config broken.yaml',
    /broken.yaml: .* at line 1, column \d+\n$/,
  ],
  ['cart.yaml --config typo.yaml', 'capstan.workload: unknown key'],
  ['cart.yaml --config off.yaml', 'capstan.workloads.enabled is false'],
])('refuses "%s"', (args, message) => {
  const cwd = folder({
    'cart.yaml': deployment('cart'),
    'empty.yaml': '# nothing\n',
    'chart/Chart.yaml': 'name: cart',
    'broken.yaml': 'token: a: secret',
    'typo.yaml': 'capstan: {workload: {}}',
    'off.yaml': 'capstan: {workloads: {enabled: false}}',
    k: 'kind: Config\napiVersion: v1\ncontexts: [{name: prod, context: {cluster: prod}}]',
  });
  const words = withFullPaths(cwd, args.split(' ').filter(Boolean));
  expect(refusal({ cwd }, ['preview', ...words])).toMatch(message);
});

describe('with Flux', () => {
  const FLUX = stream(
    `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: mail, namespace: flux-system, annotations: {farm.io/owner: post}}
spec: {targetNamespace: office, kubeConfig: {secretRef: {name: far}}}
`,
    `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: stock, namespace: flux-system}
spec: {targetNamespace: depot, commonMetadata: {annotations: {farm.io/owner: stores}}}
`,
  );
  const files = {
    'flux.yaml': FLUX,
    'mail.yaml': stream(deployment('web'), deployment('worker')),
    'stock.yaml': deployment('depot-stock'),
    'apps.yaml': deployment('ledger'),
  };

  it('reads manifests as what a Kustomization or HelmRelease delivers', () => {
    const { stdout, stderr } = preview(
      files,
      '--adopt flux.yaml --kustomization mail=mail.yaml --helm-release flux-system/stock=stock.yaml --kustomization apps=apps.yaml'.split(
        ' ',
      ),
    );
    expect(stderr).toBe(
      'capstan: warning: no Kustomization among the manifests is named apps, so nothing is inherited from it\n',
    );
    expect(stdout).toContain(`In no System: 3 components
  ledger
    name:  It has the name of the workload.
    owner: group:default. Nothing names an owner, so it is the Group named like the namespace.
    runs:  in-cluster/default Deployment ledger
  mail
    name:  It is named after Kustomization mail, which delivers it.
    owner: group:post. The owner comes from an annotation of Kustomization mail.
    runs:  in-cluster/office Deployment web, worker
  stock
    name:  It is named after HelmRelease stock, which delivers it.
    owner: group:stores. The owner comes from an annotation of Deployment depot-stock.
    runs:  in-cluster/depot Deployment depot-stock
`);
  });

  it.each([
    ['a/b/c=mail.yaml', '"a/b/c" cannot be the NAME or NAMESPACE/NAME'],
    ['mail=mail.yaml', 'write NAMESPACE/mail'],
  ])('refuses --kustomization %s', (value, words) => {
    const twins = FLUX.replaceAll('flux-system', 'other');
    const cwd = folder({ ...files, 'twins.yaml': twins });
    const args = ['flux.yaml', 'twins.yaml', '--kustomization', value];
    expect(capstan(['preview', ...args], { cwd })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(words),
    });
  });
});
