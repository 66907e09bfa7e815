import type {
  ArgoApplication,
  DeployedSource,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { commitUrl, isCommitId, parseRepositoryUrl } from '../git';
import {
  identityOf,
  listAt,
  stringAt,
  valueAt,
  type KindSpec,
  type KubeObject,
} from '../kubernetes';
import { messageAt, timeAt } from '../kubernetes/text';
import { ARGO_KIND } from './analysis';

/** @public */
export interface Application extends KubeObject {
  /** The namespace of the Argo CD that reconciles it. */
  controllerNamespace?: string;
  /** `server` is the host and path alone. */
  destination: { server?: string; name?: string; namespace?: string };
  /** The workloads that its sources define, as `Kind/namespace/name`. */
  defines: string[];
  /** The workloads that carry its mark, but are not in its sources. */
  prunes: string[];
  state: Omit<ArgoApplication, 'name' | 'namespace' | 'cluster' | 'url'>;
}

/** An API server's address in a form that can be compared, without credentials. */
export function serverKey(address: string | undefined): string | undefined {
  if (!address || !URL.canParse(address)) return undefined;
  const { host, pathname } = new URL(address);
  return [host, ...pathname.split('/').filter(Boolean)].join('/');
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
function sourcesIn(holder: unknown): unknown[] {
  const several = listAt(holder, 'sources');
  if (several.length > 0) return several;
  const one = valueAt(holder, 'source');
  return stringAt(one, 'repoURL') ? [one] : [];
}

/** The last sync that succeeded. `status.sync.revision` is only what was compared. */
function lastDeployment(status: unknown): { record?: unknown; at?: string } {
  // A sync of chosen resources leaves no history, and does not deploy the commit as a whole.
  const entry = listAt(status, 'history').at(-1);
  if (entry) return { record: entry, at: timeAt(entry, 'deployedAt') };
  const operation = valueAt(status, 'operationState');
  const isDryRun = valueAt(operation, 'operation', 'sync', 'dryRun') === true;
  if (stringAt(operation, 'phase') === 'Succeeded' && !isDryRun) {
    const record = valueAt(operation, 'syncResult');
    if (record) return { record, at: timeAt(operation, 'finishedAt') };
  }
  // Without any record, only being in sync shows that the compared revision runs.
  return stringAt(status, 'sync', 'status') === 'Synced'
    ? { record: valueAt(status, 'sync') }
    : {};
}

function deployedSources(raw: unknown, record: unknown): DeployedSource[] {
  const several = listAt(record, 'revisions');
  const revisions =
    several.length > 0 ? several : [valueAt(record, 'revision')];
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
  // The spec may name another repository by now.
  const recorded = sourcesIn(record);
  const sources =
    recorded.length > 0 ? recorded : sourcesIn(valueAt(raw, 'spec'));
  return sources.map((source, index) =>
    deployedSource(source, revisions[index]),
  );
}

function errorOf(status: unknown): ArgoApplication['error'] {
  const condition = listAt(status, 'conditions').find(item =>
    stringAt(item, 'type')?.endsWith('Error'),
  );
  if (condition) {
    return {
      message: messageAt(condition, 'message') ?? stringAt(condition, 'type')!,
      at: timeAt(condition, 'lastTransitionTime'),
    };
  }
  const failed = [
    valueAt(status, 'operationState'),
    valueAt(status, 'sourceHydrator', 'currentOperation'),
  ].find(it => ['Failed', 'Error'].includes(stringAt(it, 'phase') ?? ''));
  if (!failed) return undefined;
  return {
    message: messageAt(failed, 'message') ?? 'The last sync failed',
    at: timeAt(failed, 'finishedAt'),
  };
}

/**
 * @param workloadKinds - The kinds that can be placements. An Application's other resources are not kept.
 * @public
 */
export function applicationKind(
  workloadKinds: { kind: string; group: string }[],
): KindSpec<Application> {
  const isWorkload = (resource: unknown) =>
    workloadKinds.some(
      ({ kind, group }) =>
        kind === stringAt(resource, 'kind') &&
        group === (stringAt(resource, 'group') ?? ''),
    );
  return {
    ...ARGO_KIND,
    kind: 'Application',
    plural: 'applications',
    project(raw) {
      const status = valueAt(raw, 'status');
      const destination = valueAt(raw, 'spec', 'destination');
      const workloads = listAt(status, 'resources').filter(isWorkload);
      const keysOf = (pruned: boolean) =>
        workloads
          .filter(it => (valueAt(it, 'requiresPruning') === true) === pruned)
          .map(it =>
            ['kind', 'namespace', 'name'].map(f => stringAt(it, f)).join('/'),
          );
      const { record, at } = lastDeployment(status);
      return {
        ...identityOf(raw),
        controllerNamespace: stringAt(status, 'controllerNamespace'),
        destination: {
          server: serverKey(stringAt(destination, 'server')),
          name: stringAt(destination, 'name'),
          namespace: stringAt(destination, 'namespace'),
        },
        defines: keysOf(false),
        prunes: keysOf(true),
        state: {
          sync: stringAt(status, 'sync', 'status') ?? 'Unknown',
          health: stringAt(status, 'health', 'status') ?? 'Unknown',
          syncing: stringAt(status, 'operationState', 'phase') === 'Running',
          sources: deployedSources(raw, record),
          deployedAt: at,
          error: errorOf(status),
        },
      };
    },
  };
}
