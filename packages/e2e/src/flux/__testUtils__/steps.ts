import { kubeconfigFor } from '@capstan-gitops/devcluster';
import {
  chart,
  deployment,
  FROM_GIT,
  gitRepository,
  helmRelease,
  helmRepository,
  imageOf,
  kustomization,
  manifests,
  ociRepository,
  PASSWORD,
  service,
  SHOP,
  under,
} from './sample';
import { CHART_LAYER } from './startRegistry';

export const ROOT_PATH = 'clusters/staging';
/** What the record has in place of the digests of the two OCI artifacts. */
export const DIGESTS = {
  banner: `sha256:${'ba'.repeat(32)}`,
  stock: `sha256:${'5c'.repeat(32)}`,
};
/** The commit from which the banner's artifact says that it was built. */
export const BANNER_COMMIT = 'c0ffee12'.repeat(5);

export interface Step {
  name: string;
  /** Comes before the commit. */
  act?(lab): Promise<unknown>;
  /** What to commit. */
  files?(lab): Record<string, string | null>;
  /** Every object is reconciled once more, though nothing has changed. */
  isRoutine?: boolean;
  /** The step is over when these objects' outlines match, and all others have settled. */
  until: Record<string, object | undefined>;
  /** The objects on which `flux trace` is then run. */
  trace?: string[];
  /** The stand-in cannot do it. */
  realOnly?: boolean;
}

const inRoot = (...objects: object[]) => ({
  [`${ROOT_PATH}/shop.yaml`]: manifests(SHOP, ...objects),
});
const cart = (tag: string, ...others: object[]) => ({
  'apps/cart/cart.yaml': manifests(deployment('cart', tag), ...others),
});
const cartResources = (...resources: string[]) => ({
  'apps/cart/kustomization.yaml': manifests({ resources }),
});
const patch = (object, body: object) => lab =>
  lab.clusters.staging.admin.patch(object, body);
const gitAnswers = (status?: number) => lab => {
  lab.git.failWith(status);
  return patch(gitRepository('flux-system', {}, 'flux-system'), {
    metadata: {
      annotations: { 'reconcile.fluxcd.io/requestedAt': String(Date.now()) },
    },
  })(lab);
};

const APPLIED = { ready: 'True ReconciliationSucceeded' };
const INSTALLED = { ready: 'True InstallSucceeded' };
const UPGRADED = { ready: 'True UpgradeSucceeded' };
const cartIs = (ready: string) => ({
  'Kustomization cart': { ready: `False ${ready}` },
  'Kustomization search': { ready: 'False DependencyNotReady' },
});
const BOTH_APPLIED = {
  'Kustomization cart': APPLIED,
  'Kustomization search': APPLIED,
};
const runs = (name: string, tag: string) => ({
  [`Deployment ${name}`]: { image: imageOf(name, tag) },
});

/** The step, and a routine reconcile after it, which ends in the same state. */
const andRoutine = (step: Step): Step[] => [
  step,
  {
    name: `${step.name}, routine`,
    isRoutine: true,
    until: step.until,
    realOnly: true,
  },
];

/** The root manages itself, as after `flux bootstrap`. It applies cart, and search, which waits for cart. */
const KUSTOMIZATIONS: Step[] = [
  {
    name: 'first sync',
    files: ({ git }) => ({
      [`${ROOT_PATH}/flux-system.yaml`]: manifests(
        gitRepository(
          'flux-system',
          { url: git.cloneUrl, ref: { branch: 'main' } },
          'flux-system',
        ),
        kustomization('flux-system', { path: `./${ROOT_PATH}` }, 'flux-system'),
      ),
      ...inRoot(
        kustomization('cart', {
          path: './apps/cart',
          wait: true,
          timeout: '30s',
          postBuild: { substitute: { password: PASSWORD } },
        }),
        kustomization('search', {
          path: './apps/search',
          dependsOn: [{ name: 'cart' }],
        }),
      ),
      ...cart('1.0.0', service('cart')),
      ...cartResources('cart.yaml'),
      'apps/search/search.yaml': manifests(deployment('search', '1.0.0')),
    }),
    until: BOTH_APPLIED,
    trace: ['Deployment cart', 'Kustomization cart'],
  },
  {
    name: 'release',
    files: () => cart('1.1.0', service('cart')),
    until: BOTH_APPLIED,
  },
  ...andRoutine({
    name: 'scaled by another, and a commit elsewhere',
    act: patch(deployment('cart', ''), { spec: { replicas: 2 } }),
    files: () => ({ 'README.md': 'Shop' }),
    until: BOTH_APPLIED,
  }),
  ...andRoutine({
    name: 'build failure',
    files: () => cartResources('cart.yaml', 'missing.yaml'),
    until: cartIs('BuildFailed'),
    trace: ['Deployment cart', 'Kustomization cart'],
  }),
  ...andRoutine({
    name: 'apply failure',
    files: () => ({
      ...cartResources('cart.yaml'),
      ...cart('1.2.0', service('cart', { port: 99999 })),
    }),
    until: cartIs('ReconciliationFailed'),
  }),
  {
    name: 'mended, and the Service pruned',
    files: () => cart('1.2.0'),
    until: BOTH_APPLIED,
  },
  {
    name: 'commit while suspended',
    act: patch(kustomization('cart'), { spec: { suspend: true } }),
    files: () => cart('1.3.0'),
    until: { 'Kustomization search': { ready: 'False DependencyNotReady' } },
  },
  {
    name: 'resumed',
    act: patch(kustomization('cart'), { spec: { suspend: false } }),
    until: { ...BOTH_APPLIED, ...runs('cart', '1.3.0') },
  },
  ...andRoutine({
    name: 'failing source',
    act: gitAnswers(401),
    until: {
      ...BOTH_APPLIED,
      'GitRepository flux-system': { ready: 'False GitOperationFailed' },
    },
    trace: ['Deployment cart', 'Kustomization cart'],
  }),
  {
    name: 'source back',
    act: gitAnswers(),
    until: { 'GitRepository flux-system': { ready: 'True Succeeded' } },
  },
  ...andRoutine({
    name: 'failed health check',
    files: () => cart('1.4.0-broken'),
    until: cartIs('HealthCheckFailed'),
    realOnly: true,
  }),
  {
    name: 'refused substitution, after a failed health check',
    files: () =>
      // eslint-disable-next-line no-template-curly-in-string
      cart('1.5.0', service('cart', { labels: { key: '${password}' } })),
    until: cartIs('ReconciliationFailed'),
    realOnly: true,
  },
  {
    name: 'reverted',
    files: () => cart('1.3.0'),
    until: BOTH_APPLIED,
    realOnly: true,
  },
  {
    name: 'failing parent',
    files: () => ({ [`${ROOT_PATH}/typo.yaml`]: 'kind: [' }),
    until: {
      ...BOTH_APPLIED,
      'Kustomization flux-system': { ready: 'False BuildFailed' },
    },
    realOnly: true,
  },
];

const orders = (values = {}, chartSpec = {}) =>
  inRoot(
    helmRelease('orders', {
      chart: {
        spec: { chart: './charts/orders', sourceRef: FROM_GIT, ...chartSpec },
      },
      values,
    }),
  );

/** The root now applies only orders, whose chart is in the same repository. */
const CHART_IN_GIT: Step[] = [
  {
    name: 'chart in Git',
    files: () => ({
      [`${ROOT_PATH}/typo.yaml`]: null,
      ...under('charts/orders', chart('orders', '1.0.0')),
      ...orders(),
    }),
    until: {
      'HelmRelease orders': INSTALLED,
      'Deployment cart': undefined,
      'Deployment search': undefined,
    },
    trace: ['Deployment orders', 'HelmRelease orders'],
  },
  {
    name: 'new values',
    files: () => orders({ tag: '1.0.1' }),
    until: { 'HelmRelease orders': UPGRADED, ...runs('orders', '1.0.1') },
  },
  {
    name: 'a chart version for each commit',
    files: () => orders({ tag: '1.0.1' }, { reconcileStrategy: 'Revision' }),
    until: {
      'HelmRelease orders': {
        ...UPGRADED,
        attempted: expect.stringContaining('+'),
      },
    },
  },
];

const ROLL_BACK = { remediation: { retries: 1, remediateLastFailure: true } };
const payments =
  (version: string, values = {}, upgrade = undefined) =>
  ({ registry }) =>
    inRoot(
      helmRepository('charts', { url: `${registry.url}/charts` }),
      helmRelease('payments', {
        chart: {
          spec: {
            chart: 'payments',
            version,
            sourceRef: { kind: 'HelmRepository', name: 'charts' },
          },
        },
        timeout: '20s',
        upgrade,
        values: { database: { password: PASSWORD }, ...values },
      }),
    );
const paymentsIs = (outline: object, tag: string) => ({
  'HelmRelease payments': outline,
  ...runs('payments', tag),
});
const stalledWith = (reason: string, attempted: string) => ({
  ready: `False ${reason}`,
  isStalled: true,
  attempted,
});

/** Then only payments, whose chart is in a Helm repository. */
const CHART_IN_REPOSITORY: Step[] = [
  ...andRoutine({
    name: 'chart in a Helm repository',
    async act({ registry }) {
      for (const version of ['2.0.0', '2.1.0', '2.2.0', '2.3.0', '2.4.0'])
        await registry.publishChart('payments', version);
    },
    files: payments('2.0.0'),
    until: {
      ...paymentsIs(INSTALLED, '2.0.0'),
      'Deployment orders': undefined,
    },
    trace: ['Deployment payments', 'HelmRelease payments'],
  }),
  ...andRoutine({
    name: 'rolled back twice, and stalled',
    files: payments('2.1.0', { tag: 'broken' }, ROLL_BACK),
    until: paymentsIs(stalledWith('RollbackSucceeded', '2.1.0'), '2.0.0'),
    trace: ['Deployment payments', 'HelmRelease payments'],
  }),
  {
    name: 'upgraded',
    files: payments('2.2.0'),
    until: paymentsIs(UPGRADED, '2.2.0'),
  },
  ...andRoutine({
    name: 'template error',
    files: payments('2.3.0', { strict: true }),
    until: paymentsIs(
      { ready: 'False UpgradeFailed', attempted: '2.3.0' },
      '2.2.0',
    ),
  }),
  {
    name: 'failed upgrade, left in place',
    files: payments('2.3.0', { tag: 'broken' }),
    until: paymentsIs(stalledWith('UpgradeFailed', '2.3.0'), 'broken'),
  },
  {
    name: 'upgraded again',
    files: payments('2.4.0'),
    until: paymentsIs(UPGRADED, '2.4.0'),
  },
  ...andRoutine({
    name: 'no such chart version',
    files: payments('9.9.9'),
    until: {
      ...paymentsIs({ ready: 'False SourceNotReady' }, '2.4.0'),
      'HelmChart shop-payments': { isStalled: true },
    },
  }),
  {
    name: 'release suspended',
    act: patch(helmRelease('payments'), { spec: { suspend: true } }),
    until: { 'HelmRelease payments': { isSuspended: true } },
  },
  {
    name: 'release resumed',
    act: patch(helmRelease('payments'), { spec: { suspend: false } }),
    files: payments('2.4.0'),
    until: paymentsIs(UPGRADED, '2.4.0'),
  },
].map(step => ({ ...step, realOnly: true }));

const ELSEWHERE: Step[] = [
  ...andRoutine({
    name: 'OCI artifacts',
    async act({ registry, aliases }) {
      const banner = await registry.pushManifests(
        'banner',
        'stable',
        { 'banner.yaml': manifests(deployment('banner', '3.0.0')) },
        {
          'org.opencontainers.image.source': 'https://git.example.com/banner',
          'org.opencontainers.image.revision': `main@sha1:${BANNER_COMMIT}`,
        },
      );
      const stock = await registry.pushChart('stock', '4.0.0');
      for (const [name, digest] of Object.entries({ banner, stock }))
        aliases.set(digest.slice(-64), DIGESTS[name].slice(-64));
    },
    files: ({ registry }) =>
      inRoot(
        ociRepository('banner', {
          url: `oci://${registry.host}/banner`,
          ref: { tag: 'stable' },
        }),
        kustomization('banner', {
          sourceRef: { kind: 'OCIRepository', name: 'banner' },
        }),
        ociRepository('stock', {
          url: `oci://${registry.host}/stock`,
          ref: { tag: '4.0.0' },
          layerSelector: { mediaType: CHART_LAYER, operation: 'copy' },
        }),
        helmRelease('stock', {
          chartRef: { kind: 'OCIRepository', name: 'stock' },
          values: { tag: '4.0.0' },
        }),
      ),
    until: {
      'Kustomization banner': APPLIED,
      'HelmRelease stock': INSTALLED,
      'Deployment payments': undefined,
    },
    trace: [
      'Deployment banner',
      'Kustomization banner',
      'Deployment stock',
      'HelmRelease stock',
    ],
  }),
  {
    name: 'remote cluster',
    async act({ clusters: { staging, production } }) {
      const value = kubeconfigFor({
        ...production,
        token: production.adminToken,
      });
      await staging.admin.apply({
        apiVersion: 'v1',
        kind: 'Secret',
        metadata: { name: 'production', namespace: 'shop' },
        stringData: { value },
      });
    },
    files: () => ({
      'apps/till/till.yaml': manifests(SHOP, deployment('till', '5.0.0')),
      ...inRoot(
        kustomization('till', {
          path: './apps/till',
          kubeConfig: { secretRef: { name: 'production' } },
        }),
      ),
    }),
    until: {
      'Kustomization till': APPLIED,
      ...runs('till', '5.0.0'),
      'Deployment banner': undefined,
      'Deployment stock': undefined,
    },
  },
].map(step => ({ ...step, realOnly: true }));

/** What happens to a shop that Flux delivers. */
export const STEPS: Step[] = [
  ...KUSTOMIZATIONS,
  ...CHART_IN_GIT,
  ...CHART_IN_REPOSITORY,
  ...ELSEWHERE,
];

/** The id that a step's commit has in the record. */
export function commitOf(name: string): string {
  const index = STEPS.findIndex(step => step.name === name && step.files);
  if (index < 0) throw new Error(`No step "${name}" commits anything`);
  return `a${String(index + 1).padStart(3, '0')}`.repeat(10);
}
