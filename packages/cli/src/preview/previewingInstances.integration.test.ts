import {
  describeWithFixtures,
  fixturesPath,
  repoPath,
} from '@capstan-gitops/devcluster';
import { join } from 'node:path';
import { capstan, folder } from '../__testUtils__/capstan';

const {
  GROUP,
  claimOf,
  madeBy,
  object,
  rgd,
  store,
  storeOf,
  webApp,
  xrd,
} = require(
  repoPath('plugins/capstan-node/src/infrastructure/__testUtils__/manifests'),
);

const webApps = rgd('WebApp');
webApps.spec.resources = [
  { template: { apiVersion: 'apps/v1', kind: 'Deployment' } },
  { externalRef: { apiVersion: 'v1', kind: 'ConfigMap' } },
];
const DEFINITIONS = [
  xrd('Store'),
  xrd('Network', { scope: 'Cluster' }),
  xrd('XDatabase', { claimNames: { kind: 'Database', plural: 'databases' } }),
  webApps,
];

const annotated = (it, annotations) => ({
  ...it,
  metadata: {
    ...it.metadata,
    annotations: { ...it.metadata.annotations, ...annotations },
  },
});
const deployment = id => object('apps/v1', 'Deployment', id);
const stream = objects => objects.map(it => JSON.stringify(it)).join('\n---\n');

function run(files, workloads = {}, args = []) {
  const cwd = folder({
    'definitions.yaml': stream(DEFINITIONS),
    'config.yaml': JSON.stringify({ capstan: { workloads } }),
    ...files,
  });
  const config = join(cwd, 'config.yaml');
  const result = capstan(
    ['preview', '--cluster', 'lab', '--config', config, ...args],
    { cwd },
  );
  expect(result).toMatchObject({ status: 0 });
  return result;
}

/** The Components and Resources, by kind and name. */
function entitiesOf(objects, workloads = {}, args = ['all.yaml']) {
  const { stdout } = run({ 'all.yaml': stream(objects) }, workloads, [
    ...['-o', 'json', 'definitions.yaml'],
    ...args,
  ]);
  return Object.fromEntries(
    JSON.parse(stdout)
      .entities.filter(it => ['Component', 'Resource'].includes(it.kind))
      .map(it => [`${it.kind} ${it.metadata.name}`, it]),
  );
}

const recorded = (entity, key) =>
  JSON.parse(entity.metadata.annotations[`capstan/${key}`] ?? '[]').map(
    it => `${it.kind} ${it.name}`,
  );

const blog = webApp('shop/blog', 'Deployment.apps');
const BLOG = [blog, madeBy(blog, deployment('shop/blog-web'))];

it('says which instances make or join an entity, and which do not', () => {
  const { stdout, stderr } = run(
    {
      'all.yaml': stream([
        annotated(store('shop/media', []), { 'farm.io/owner': 'retail' }),
        annotated(store('shop/carts', []), { 'farm.io/component': 'cart' }),
        object(`${GROUP}/v1`, 'Network', 'vpc'),
        annotated(object('other.example.com/v1', 'Queue', 'shop/mail'), {
          'farm.io/owner': 'retail',
        }),
      ]),
    },
    {},
    ['definitions.yaml', 'all.yaml'],
  );
  expect(stdout).toContain(`  cart
    name:  It is named by an annotation of Store.${GROUP} carts.
    owner: group:shop. Nothing names an owner, so it is the Group named like the namespace.
    has:   lab/shop Store carts

Resources
  media
    name:  It is named after the instance of a definition.
    owner: group:retail. The owner comes from an annotation of Store.${GROUP} media.
    has:   lab/shop Store media
`);
  expect(stdout).toContain(`Left out
  It has no annotation such as farm.io/owner, and adoption is off. (1)
    lab Network vpc
`);
  expect(stdout).toContain('Instances: 2 in entities, 1 refused or left out');
  expect(stderr).toMatch(/Queue.*give its XRD or ResourceGraphDefinition/);
});

it.each(['--application', '--kustomization'])(
  'lets instances of either scope, and their workloads, inherit with %s',
  option => {
    const deliverer =
      option === '--application'
        ? object('argoproj.io/v1alpha1', 'Application', 'argocd/site')
        : object(
            'kustomize.toolkit.fluxcd.io/v1',
            'Kustomization',
            'flux-system/site',
          );
    const annotations = { 'farm.io/component': 'site', 'farm.io/owner': 'web' };
    const { stdout } = run(
      {
        'applied.yaml': stream([blog, object(`${GROUP}/v1`, 'Network', 'vpc')]),
        'rest.yaml': stream([annotated(deliverer, annotations), BLOG[1]]),
      },
      {},
      ['definitions.yaml', 'rest.yaml', option, 'site=applied.yaml'],
    );
    expect(stdout).toContain(`    runs:  lab/shop Deployment blog-web
    has:   lab Network vpc
    has:   lab/shop WebApp blog
`);
    expect(stdout).toContain('owner: group:web');
  },
);

it('passes on ignore, and keeps an instance a Resource if its workloads are ignored', () => {
  const ignore = { 'farm.io/ignore': 'true' };
  const entities = entitiesOf(
    [
      annotated(blog, ignore),
      BLOG[1],
      ...storeOf('shop/db', [annotated(deployment('shop/db-main'), ignore)]),
    ],
    { adoption: { enabled: true } },
  );
  expect(Object.keys(entities)).toEqual(['Resource db']);
});

it("gives a workload in another namespace its instance's team", () => {
  const tenant = webApp('shop/acme', 'Deployment.apps', undefined, 'acme');
  const entities = entitiesOf(
    [
      annotated(object('v1', 'Namespace', 'shop'), {
        'farm.io/owner': 'retail',
      }),
      tenant,
      madeBy(tenant, deployment('acme/web')),
    ],
    { adoption: { enabled: true } },
  );
  expect(Object.keys(entities)).toEqual(['Component acme']);
  expect(entities['Component acme'].spec.owner).toBe('group:default/retail');
  expect(recorded(entities['Component acme'], 'placements')).toEqual([
    'Deployment web',
  ]);
});

it('keeps a kind in extraKinds a placement, and makes no second entity of it', () => {
  const entities = entitiesOf(BLOG, {
    adoption: { enabled: true },
    extraKinds: [
      { group: 'kro.run', version: 'v1', kind: 'WebApp', plural: 'webapps' },
    ],
  });
  expect(Object.keys(entities)).toEqual(['Component blog']);
  expect(recorded(entities['Component blog'], 'placements').sort()).toEqual([
    'Deployment blog-web',
    'WebApp blog',
  ]);
  expect(recorded(entities['Component blog'], 'instances')).toEqual([
    'WebApp blog',
  ]);
});

it('makes an API of each definition', () => {
  const { stdout } = run({}, {}, ['-o', 'json', 'definitions.yaml']);
  const { entities, problems } = JSON.parse(stdout);
  expect(problems).toEqual([]);
  expect(entities.map(it => `${it.kind} ${it.metadata.name}`).sort()).toEqual([
    `API networks.${GROUP}`,
    `API stores.${GROUP}`,
    'API webapps.kro.run',
    `API xdatabases.${GROUP}`,
  ]);
});

describe('the TeraSky mode', () => {
  const FLEET = [
    ...BLOG,
    ...claimOf('shop/orders', []),
    ...storeOf('shop/media', [store('shop/thumbs', [])]),
    annotated(object(`${GROUP}/v1`, 'Network', 'vpc'), {
      'terasky.backstage.io/name': 'backbone',
    }),
  ];
  const typesOf = entities =>
    Object.entries<any>(entities).map(([key, it]) => `${key} ${it.spec.type}`);
  const everything = (ingestAsResources: boolean) => ({
    terasky: {
      enabled: true,
      crossplane: { claims: { ingestAllClaims: true, ingestAsResources } },
      kro: {
        enabled: true,
        instances: { ingestAllInstances: true, ingestAsResources },
      },
    },
  });
  const prefixed = keys =>
    Object.fromEntries(
      Object.entries(keys).map(([key, it]) => [
        `terasky.backstage.io/${key}`,
        it,
      ]),
    );

  it('takes only modern composites by default', () => {
    expect(typesOf(entitiesOf(FLEET, { terasky: { enabled: true } }))).toEqual([
      'Component backbone crossplane-xr',
      'Component blog-web service',
      'Component media crossplane-xr',
      'Component thumbs crossplane-xr',
    ]);
  });

  it("gives claims and kro instances TeraSky's fields", () => {
    const entities = entitiesOf(FLEET, everything(false));
    expect(entities['Component orders']).toMatchObject({
      metadata: {
        description: 'Database orders from lab',
        tags: ['cluster:lab', 'kind:database'],
        annotations: {
          'backstage.io/kubernetes-namespace': 'shop',
          'backstage.io/kubernetes-label-selector':
            'crossplane.io/claim-name=orders,crossplane.io/claim-namespace=shop,crossplane.io/composite=shop-orders',
          ...prefixed({
            'claim-name': 'orders',
            'claim-plural': 'databases',
            'composite-name': 'shop-orders',
            'composite-kind': 'XDatabase',
            'composite-plural': 'xdatabases',
            'crossplane-resource': 'true',
          }),
        },
      },
      spec: {
        type: 'crossplane-claim',
        owner: 'group:default/kubernetes-auto-ingested',
        system: 'system:default/shop',
        consumesApis: [`api:default/database-${GROUP}--v1`],
      },
    });
    expect(entities['Component blog']).toMatchObject({
      metadata: {
        annotations: prefixed({
          'kro-rgd-name': 'webapp',
          'kro-rgd-crd-name': 'webapps.kro.run',
          'kro-instance-uid': blog.metadata.uid,
          'kro-sub-resources': 'apps/v1:deployment',
        }),
      },
      spec: { type: 'kro-instance' },
    });
    expect(entities['Component backbone'].spec.system).toBe(
      'system:default/vpc',
    );
  });

  it('makes Resources if asked, and leaves their workloads Components', () => {
    expect(typesOf(entitiesOf(FLEET, everything(true)))).toEqual([
      'Component blog-web service',
      'Resource backbone crossplane-xr',
      'Resource blog kro-instance',
      'Resource media crossplane-xr',
      'Resource orders crossplane-claim',
      'Resource thumbs crossplane-xr',
    ]);
  });
});

describeWithFixtures("Crossplane's and kro's own examples", () => {
  it('are each adopted as one Resource', () => {
    const paths = [
      'crossplane/basic-cluster',
      'crossplane/legacy',
      'kro/webapp',
      'kro/saas-multi-tenant',
    ].map(it => fixturesPath(`compositions/${it}`));
    const { stdout } = run({}, {}, ['--adopt', '-o', 'json', ...paths]);
    const { resources, problems } = JSON.parse(stdout);
    expect(problems).toEqual([]);
    expect(resources.map(it => it.instances.length)).toEqual([1, 1, 1, 1]);
  });
});
