import { globSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { KubeObject } from '../../kubernetes/objects';
import type { StandInKind } from '../crds';

export const ARGOCD_NAMESPACE = 'argocd';

/** The Katalog that expands what forms write, by its path in the repository. */
export const KATALOG_PATH = 'forms/katalog.yaml';

const NAME_PREFIXES: Record<string, string> = {
  apps: 'team',
  'self-service': 'forms',
};

export const APPLICATION: StandInKind = {
  apiVersion: 'argoproj.io/v1alpha1',
  kind: 'Application',
  plural: 'applications',
  columns: { Sync: '.status.sync.status', Health: '.status.health.status' },
};

export type Parameter = { name: string } & (
  { string: string } | { array: string[] }
);

export interface Source {
  repoURL: string;
  path: string;
  targetRevision: string;
  plugin: { name: string; parameters: Parameter[] };
}

interface ApplicationSpec {
  project: string;
  source: Source;
  destination: { name: string; namespace: string };
}

export interface Resource {
  group: string;
  version: string;
  kind: string;
  namespace: string;
  name: string;
}

export interface ApplicationStatus {
  sync?: { status: string; revision?: string };
  health?: { status: string };
  conditions?: { type: string; message: string }[];
  resources?: Resource[];
  history?: {
    id: number;
    revision: string;
    source: Source;
    deployedAt: string;
  }[];
  operationState?: object;
  /** Not Argo CD's: a digest of the manifests that were last applied. */
  standInDigest?: string;
}

export type Application = KubeObject<ApplicationSpec, ApplicationStatus> & {
  spec: ApplicationSpec;
};

/**
 * What an ApplicationSet with three directory generators would make of a checkout:
 * one Application for each `apps/CLUSTER/NAMESPACE`, `services/NAME/CLUSTER` and
 * `self-service/CLUSTER/NAMESPACE`.
 */
export function applicationsIn(
  checkout: string,
  repoURL: string,
  clusters: string[],
): Application[] {
  const folders = globSync(['apps/*/*', 'services/*/*', 'self-service/*/*'], {
    cwd: checkout,
  })
    .filter(path =>
      statSync(join(checkout, path), { throwIfNoEntry: false })?.isDirectory(),
    )
    .sort();
  return folders.flatMap(path => {
    const [root, first, second] = path.split('/');
    const [cluster, namespace] =
      root === 'services' ? [second, first] : [first, second];
    if (
      !clusters.includes(cluster) ||
      !/^[a-z0-9]([a-z0-9-]{0,40}[a-z0-9])?$/.test(namespace)
    )
      return [];
    const parameters: Parameter[] = [{ name: 'environment', string: cluster }];
    if (root === 'self-service')
      parameters.push({ name: 'katalog', array: [`/${KATALOG_PATH}`] });
    const plugin = { name: 'capstan', parameters };
    return {
      apiVersion: APPLICATION.apiVersion,
      kind: APPLICATION.kind,
      metadata: {
        name: [NAME_PREFIXES[root], namespace, cluster]
          .filter(Boolean)
          .join('-'),
        namespace: ARGOCD_NAMESPACE,
        labels: { 'capstan/stand-in': 'true' },
      },
      spec: {
        project: 'default',
        source: { repoURL, path, targetRevision: 'HEAD', plugin },
        destination: { name: cluster, namespace },
      },
    };
  });
}
