import type { AdminClient } from '../../kubernetes/AdminClient';
import { controlledBy, type KubeObject } from '../../kubernetes/objects';
import type { CrdSpec } from '../apiServer/resources';
import type { Condition } from '../keepReconciling';
import {
  type CrossplanePackage,
  packageObject,
  packageRecords,
  sourceOf,
} from './packages';

export const CROSSPLANE_NAMESPACE = 'crossplane-system';

/** The role by which Crossplane's RBAC manager lets viewers read what an XRD or a provider defines. */
export function viewRole(
  prefix: 'composite' | 'provider',
  owner: KubeObject,
  crds: KubeObject[],
): KubeObject {
  return {
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'ClusterRole',
    metadata: {
      name: `crossplane:${prefix}:${owner.metadata.name}:aggregate-to-view`,
      labels: { 'rbac.crossplane.io/aggregate-to-view': 'true' },
      ownerReferences: controlledBy(owner),
    },
    rules: crds
      .map(crd => crd.spec as CrdSpec)
      .map(({ group, names }) => ({
        apiGroups: [group],
        resources: [names.plural, `${names.plural}/status`],
        verbs: ['get', 'list', 'watch'],
      })),
  };
}

function deploymentOf(made: CrossplanePackage, revision: KubeObject) {
  const { name } = revision.metadata;
  const labels = {
    'pkg.crossplane.io/revision': name,
    [`pkg.crossplane.io/${made.kind.toLowerCase()}`]: made.name,
  };
  const containers = [{ name: 'package-runtime', image: sourceOf(made) }];
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: {
      name,
      namespace: CROSSPLANE_NAMESPACE,
      ownerReferences: controlledBy(revision),
    },
    spec: {
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers } },
    },
  };
}

/** Writes what the package manager would have. A resumed demo keeps what it has. */
export async function installPackage(
  admin: AdminClient,
  made: CrossplanePackage,
): Promise<void> {
  const owner = await admin.apply(packageObject(made));
  if (owner.status) return;
  const lastTransitionTime = new Date().toISOString();
  const report = (object: KubeObject, status: { conditions: Condition[] }) =>
    admin.patchStatus(object, {
      ...status,
      conditions: status.conditions.map(it => ({ ...it, lastTransitionTime })),
    });

  const { status, revision: wanted } = packageRecords(made);
  if (wanted) {
    const revision = await admin.apply({
      ...wanted,
      metadata: { ...wanted.metadata, ownerReferences: controlledBy(owner) },
    });
    const crds = made.objects ?? [];
    await admin.apply([
      ...crds,
      ...(crds.length > 0 ? [viewRole('provider', revision, crds)] : []),
      deploymentOf(made, revision),
    ]);
    await report(revision, wanted.status);
  }
  await report(owner, status);
}
