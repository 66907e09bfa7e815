import { createHash } from 'node:crypto';
import { KubeError, type AdminClient } from '../../kubernetes/AdminClient';
import { type KubeObject, parseManifests } from '../../kubernetes/objects';
import { messageOf } from '../../support/waitFor';
import type { Application, ApplicationStatus, Resource } from './applications';

const HISTORY_LENGTH = 10;

export function resourceKey({
  group,
  kind,
  namespace,
  name,
}: Omit<Resource, 'version'>): string {
  return `${group}/${kind}:${namespace}/${name}`;
}

export function resourceOf(
  { apiVersion, kind, metadata }: KubeObject,
  namespace: string,
): Resource {
  const [version, group = ''] = apiVersion.split('/').reverse();
  return {
    group,
    version,
    kind,
    namespace: metadata.namespace ?? namespace,
    name: metadata.name,
  };
}

/** Namespaces stay, since other Applications may use them. */
export async function prune(
  admin: AdminClient,
  resources: Resource[],
): Promise<void> {
  for (const { group, version, kind, namespace, name } of resources) {
    const apiVersion = group ? `${group}/${version}` : version;
    if (kind !== 'Namespace')
      await admin.delete({ apiVersion, kind, metadata: { namespace, name } });
  }
}

async function ensureNamespace(
  admin: AdminClient,
  name: string,
): Promise<void> {
  await admin
    .request('POST', '/api/v1/namespaces', { body: { metadata: { name } } })
    .catch(error => {
      if (!(error instanceof KubeError && error.status === 409)) throw error;
    });
}

/** The status after the plugin failed: nothing is applied, and nothing pruned. */
export function failedToCompare(
  before: ApplicationStatus,
  revision: string,
  error: unknown,
): ApplicationStatus {
  const message = `Failed to load target state: ${messageOf(error)}`;
  return {
    ...before,
    sync: { status: 'Unknown', revision },
    conditions: [{ type: 'ComparisonError', message }],
  };
}

/**
 * Applies and prunes, if the manifests have changed. Like Argo CD without self-healing,
 * it leaves edits made with kubectl alone until then.
 */
export async function sync(
  admin: AdminClient,
  { metadata, spec, status: before = {} }: Application,
  manifests: string,
  revision: string,
): Promise<ApplicationStatus> {
  const standInDigest = createHash('sha256').update(manifests).digest('hex');
  const synced = {
    ...before,
    sync: { status: 'Synced', revision },
    conditions: [],
  };
  if (standInDigest === before.standInDigest) return synced;

  const { namespace } = spec.destination;
  const objects = parseManifests(manifests);
  const resources = objects.map(object => resourceOf(object, namespace));
  const tracked = objects.map((object, index) => ({
    ...object,
    metadata: {
      ...object.metadata,
      namespace: resources[index].namespace,
      annotations: {
        ...object.metadata.annotations,
        'argocd.argoproj.io/tracking-id': `${metadata.name}:${resourceKey(resources[index])}`,
      },
    },
  }));
  const keys = new Set(resources.map(resourceKey));
  const leftOver =
    before.resources?.filter(resource => !keys.has(resourceKey(resource))) ??
    [];

  const now = new Date().toISOString();
  const operation = {
    startedAt: now,
    finishedAt: now,
    syncResult: { revision, source: spec.source },
  };
  await ensureNamespace(admin, namespace);
  try {
    await admin.apply(tracked);
    await prune(admin, leftOver);
  } catch (error) {
    return {
      ...synced,
      sync: { status: 'OutOfSync', revision },
      resources: [...resources, ...leftOver],
      operationState: {
        ...operation,
        phase: 'Failed',
        message: messageOf(error),
      },
      standInDigest: undefined,
    };
  }
  const id = (before.history?.at(-1)?.id ?? -1) + 1;
  return {
    ...synced,
    resources,
    history: [
      ...(before.history ?? []),
      { id, revision, source: spec.source, deployedAt: now },
    ].slice(-HISTORY_LENGTH),
    operationState: { ...operation, phase: 'Succeeded', message: 'Synced' },
    standInDigest,
  };
}
