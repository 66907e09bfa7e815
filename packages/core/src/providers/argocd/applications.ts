import type { DeployedSource } from '@capstan-gitops/backstage-plugin-capstan-common';
import { commitUrl, isCommitId, parseRepositoryUrl } from '../../git';
import {
  identityOf,
  kindNamed,
  listAt,
  stringAt,
  stringMapAt,
  valueAt,
  type KindSpec,
} from '../../kubernetes';
import { troubleOf } from './failures';
import { prunePolicyOf } from './pruning';
import { resourceKey } from './resources';
import { foldersRenderedBy } from './specSources';
import { syncPlanOf } from './syncPlan';
import { syncLogOf } from './syncLog';
import {
  errorOf,
  lastDeployment,
  partialDeployment,
  revisionsIn,
  syncedResources,
} from './syncs';

/** An API server's address in a form that can be compared, without credentials. */
export function serverKey(address: string | undefined): string | undefined {
  const url = URL.parse(address ?? '');
  if (!url) return undefined;
  return [url.host, ...url.pathname.split('/').filter(Boolean)].join('/');
}

function deployedSource(
  source: unknown,
  given: unknown,
  role?: 'dry' | 'hydrated',
): DeployedSource {
  const address = stringAt(source, 'repoURL') ?? '';
  const repository = parseRepositoryUrl(address);
  const chart = stringAt(source, 'chart');
  const isOci = address.trim().startsWith('oci://');
  const revision =
    typeof given === 'string' && given ? given.slice(0, 200) : undefined;
  const commit =
    revision && !chart && !isOci && isCommitId(revision) ? revision : undefined;
  const packaging = isOci ? 'oci' : 'git';
  return {
    type: role ?? (chart ? 'chart' : packaging),
    repository: repository?.label ?? 'unknown repository',
    path: chart ?? stringAt(source, 'path'),
    revision,
    shortRevision:
      commit?.slice(0, 7) ?? revision?.replace(/^(sha256:\w{12})\w+$/, '$1'),
    url: repository && commit && commitUrl(repository, commit),
  };
}

/** Reads the `source` or `sources` of a spec, a history entry or a sync result. */
function sourcesIn(record: unknown): unknown[] {
  const several = listAt(record, 'sources');
  if (several.length > 0) return several;
  const one = valueAt(record, 'source');
  return stringAt(one, 'repoURL') ? [one] : [];
}

export function deployedSources(
  raw: unknown,
  record: unknown,
): DeployedSource[] {
  const revisions = revisionsIn(record);
  const hydrator = valueAt(raw, 'spec', 'sourceHydrator');
  if (hydrator) {
    const dry = valueAt(hydrator, 'drySource');
    const sync = valueAt(hydrator, 'syncSource');
    // The dry commit is known only for the hydrations that the status still lists.
    const hydration = ['currentOperation', 'lastSuccessfulOperation']
      .map(field => valueAt(raw, 'status', 'sourceHydrator', field))
      .find(it => revisions[0] && stringAt(it, 'hydratedSHA') === revisions[0]);
    const output = {
      repoURL: stringAt(sync, 'repoURL') ?? stringAt(dry, 'repoURL'),
      path: stringAt(sync, 'path'),
    };
    return [
      deployedSource(dry, stringAt(hydration, 'drySHA'), 'dry'),
      deployedSource(output, revisions[0], 'hydrated'),
    ];
  }
  // The record comes first, since the spec may name another repository by now.
  const recorded = sourcesIn(record);
  const sources =
    recorded.length > 0 ? recorded : sourcesIn(valueAt(raw, 'spec'));
  return sources.map((source, index) =>
    deployedSource(source, revisions[index]),
  );
}

function followedSources(raw: unknown) {
  const types = [
    valueAt(raw, 'status', 'sourceType'),
    ...listAt(raw, 'status', 'sourceTypes'),
  ];
  const isDetectedTool = types.some(type => type && type !== 'Directory');
  return sourcesIn(valueAt(raw, 'spec')).map(source => {
    const { repository, path } = deployedSource(source, undefined);
    const revision = stringAt(source, 'targetRevision') || 'HEAD';
    const isTool =
      isDetectedTool ||
      ['plugin', 'kustomize', 'helm'].some(it => valueAt(source, it));
    return {
      repository,
      path,
      revision: revision.replace(/^refs\/heads\//, '').slice(0, 200),
      isRecursive: isTool || valueAt(source, 'directory', 'recurse') === true,
    };
  });
}

/** The names by which workloads may refer to an Application. */
export function trackedNames(application: Application): string[] {
  const { name, namespace, controllerNamespace } = application;
  const qualified = `${namespace}_${name}`;
  return (controllerNamespace ?? namespace) === namespace
    ? [name, qualified]
    : [qualified];
}

/** Any other namespaced kind may be a workload, since modules can add kinds. */
const NEVER_WORKLOADS = new Set([
  'ConfigMap',
  'HorizontalPodAutoscaler',
  'NetworkPolicy',
  'PersistentVolumeClaim',
  'PodDisruptionBudget',
  'Role',
  'RoleBinding',
  'Secret',
  'ServiceAccount',
]);

const mayBeWorkload = (resource: unknown) =>
  stringAt(resource, 'namespace') !== undefined &&
  !NEVER_WORKLOADS.has(stringAt(resource, 'kind') ?? '');

const keysOf = (resources: unknown[]) =>
  resources.filter(mayBeWorkload).map(resourceKey);

/** These are large or change often, and no workload inherits them. */
const TOOLS_ANNOTATIONS = /^(kubectl\.kubernetes\.io|[^/]*argoproj\.io)(\/|$)/;

const annotationsOf = (raw: unknown) =>
  Object.fromEntries(
    Object.entries(stringMapAt(raw, 'metadata', 'annotations')).filter(
      ([key]) => !TOOLS_ANNOTATIONS.test(key),
    ),
  );

export type Application = ReturnType<typeof readApplication>;

function readApplication(raw: unknown) {
  const status = valueAt(raw, 'status');
  const destination = valueAt(raw, 'spec', 'destination');
  const resources = listAt(status, 'resources');
  const { pruned = [], defined = [] } = Object.groupBy(resources, it =>
    valueAt(it, 'requiresPruning') === true ? 'pruned' : 'defined',
  );
  // While it cannot render, Argo CD marks every resource for pruning.
  if (stringAt(status, 'sync', 'status') === 'Unknown')
    defined.push(...syncedResources(status, ['Synced', 'SyncFailed']));
  const partial = partialDeployment(status);
  const { record, at } = lastDeployment(status);
  return {
    ...identityOf(raw),
    annotations: annotationsOf(raw),
    labels: stringMapAt(raw, 'metadata', 'labels'),
    /** The namespace of the Argo CD that reconciles it. */
    controllerNamespace: stringAt(status, 'controllerNamespace'),
    /** `server` is the host and path alone. */
    destination: {
      server: serverKey(stringAt(destination, 'server')),
      name: stringAt(destination, 'name'),
      namespace: stringAt(destination, 'namespace'),
    },
    /** Its spec's sources. `isRecursive` says whether one reads subfolders. */
    follows: followedSources(raw),
    /** The files in Git that a change must stay out of, if it is not to change this Application. */
    renders: foldersRenderedBy(raw),
    /** The workloads that its sources define, by `resourceKey`. */
    defines: keysOf(defined),
    /** The workloads that carry its mark, but are not in its sources. */
    prunes: keysOf(pruned),
    /** What a sync would do, and what it holds besides those workloads. */
    plan: syncPlanOf(raw, mayBeWorkload),
    pruning: prunePolicyOf(raw),
    trouble: troubleOf(status),
    /** The workloads that an incomplete sync has applied, and from where. */
    ahead: partial && {
      workloads: keysOf(syncedResources(status, ['Synced'])),
      state: {
        sources: deployedSources(raw, partial.record),
        deployedAt: partial.at,
      },
    },
    /** Its recent syncs, for `syncHistoryOf`. */
    syncLog: syncLogOf(raw, keysOf),
    state: {
      sync: stringAt(status, 'sync', 'status') ?? 'Unknown',
      health: stringAt(status, 'health', 'status') ?? 'Unknown',
      syncing: stringAt(status, 'operationState', 'phase') === 'Running',
      sources: deployedSources(raw, record),
      deployedAt: at,
      error: errorOf(status),
    },
  };
}

/** Everything that reads Applications shares this spec, and so one copy in the mirror. */
export const applicationKind: KindSpec<Application> & {
  keysOf(application: Application): string[];
} = {
  ...kindNamed('argoproj.io', 'Application', 'v1alpha1'),
  listFirst: true,
  keysOf: trackedNames,
  project: readApplication,
};
