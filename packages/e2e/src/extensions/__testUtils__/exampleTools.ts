import { installStandInCrds } from '@capstan-gitops/devcluster';
import { shipper } from '../example/shipper';
import { stepper } from '../example/stepper';

export const EXAMPLE_MODULE = require.resolve('../example/module');
export const COMMIT = 'c0ffee1'.padEnd(40, '0');

const apiVersion = 'example.com/v1';
const RBAC = 'rbac.authorization.k8s.io';

/** Installs the made-up tools' CRDs, and grants Capstan what their providers declare. No controller runs. */
export async function installExampleTools(cluster) {
  await installStandInCrds(cluster, [
    { apiVersion, kind: 'Worker', plural: 'workers' },
    { apiVersion, kind: 'Bundle', plural: 'bundles' },
    { apiVersion, kind: 'Canary', plural: 'canaries' },
  ]);
  const metadata = { name: 'capstan-example' };
  await cluster.admin.apply([
    {
      apiVersion: `${RBAC}/v1`,
      kind: 'ClusterRole',
      metadata,
      rules: [
        {
          apiGroups: ['example.com'],
          resources: ['workers', 'bundles', 'canaries'],
          verbs: ['list', 'watch'],
        },
        ...shipper.actions.rules,
        ...stepper.actions.rules,
      ],
    },
    {
      apiVersion: `${RBAC}/v1`,
      kind: 'ClusterRoleBinding',
      metadata,
      roleRef: { apiGroup: RBAC, kind: 'ClusterRole', ...metadata },
      subjects: [
        { kind: 'ServiceAccount', name: 'capstan', namespace: 'backstage' },
      ],
    },
  ]);
}

/** The component `checkout`: a Deployment in the middle of a release, its primary, and a Worker. */
export function checkoutObjects(namespace: string, owner: string) {
  const workload = (name: string, image: string, replicas: number) => ({
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: {
      name,
      namespace,
      labels: { 'example.com/bundle': 'storefront' },
      annotations: { 'farm.io/component': 'checkout', 'farm.io/owner': owner },
    },
    spec: {
      replicas,
      selector: { matchLabels: { app: name } },
      template: {
        metadata: { labels: { app: name } },
        spec: { containers: [{ name: 'app', image }] },
      },
    },
  });
  const receipts = workload('receipts', 'receipts:1.0', 1);
  return {
    deployment: workload('checkout', 'checkout:2.0', 1),
    primary: workload('checkout-primary', 'checkout:1.0', 3),
    worker: {
      apiVersion,
      kind: 'Worker',
      metadata: receipts.metadata,
      spec: { pod: receipts.spec.template },
      status: { phase: 'Running' },
    },
    bundle: {
      apiVersion,
      kind: 'Bundle',
      metadata: { name: 'storefront', namespace },
      spec: { repository: 'git.example/shop/ops', path: 'checkout' },
      status: {
        commit: COMMIT,
        inventory: ['Deployment/checkout', 'Worker/receipts'],
      },
    },
    canary: {
      apiVersion,
      kind: 'Canary',
      metadata: { name: 'checkout-release', namespace },
      spec: { deployment: 'checkout' },
      status: { phase: 'Waiting', revision: 'r2', weight: 30 },
    },
  };
}

/** Applies those objects, with the Canary as the primary's owner. */
export async function applyCheckout({ admin }, { primary, ...others }) {
  await admin.apply(Object.values(others));
  const { kind, metadata } = await admin.get(others.canary);
  const { name, uid } = metadata;
  const ownerReferences = [{ apiVersion, kind, name, uid, controller: true }];
  await admin.apply({
    ...primary,
    metadata: { ...primary.metadata, ownerReferences },
  });
}
