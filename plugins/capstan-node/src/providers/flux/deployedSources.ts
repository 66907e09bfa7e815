import type { DeployedSource } from '@capstan-gitops/backstage-plugin-capstan-common';
import { commitUrl, type Repository } from '../../extensions/providerApi';
import type { SourceLink } from './chain';
import type {
  AppliedRevision,
  Deliverer,
  HelmRelease,
  Kustomization,
  Release,
  Source,
} from './model';
import {
  fetchOf,
  hashInVersion,
  isSameRevision,
  parseRevision,
} from './revisions';
import { runningRelease } from './runningRelease';

const UNKNOWN = 'unknown repository';

const TYPES = new Map<string | undefined, DeployedSource['type']>([
  ['GitRepository', 'git'],
  ['OCIRepository', 'oci'],
  ['Bucket', 'bucket'],
  ['HelmRepository', 'chart'],
  ['HelmChart', 'chart'],
]);

function commitIn(
  repository: Repository | undefined,
  revision: string | undefined,
): DeployedSource {
  const { ref, hash } = revision ? parseRevision(revision) : {};
  return {
    type: 'git',
    repository: repository?.label ?? UNKNOWN,
    ref,
    revision: hash,
    shortRevision: hash?.slice(0, 7),
    url: repository && hash && commitUrl(repository, hash),
  };
}

function labelOf(source: Source | undefined): string {
  if (source?.kind === 'ExternalArtifact')
    return `${source.namespace}/${source.name}`;
  return source?.repository?.label ?? UNKNOWN;
}

/** A revision of a source, which may be absent or withheld: `kind` then says what it is. */
export function sourceAt(
  kind: string | undefined,
  source: Source | undefined,
  revision: string | undefined,
): DeployedSource {
  const type = TYPES.get(kind) ?? 'artifact';
  const then = fetchOf(source, revision)?.repository;
  if (type === 'git') return commitIn(then ?? source?.repository, revision);
  const repository = then?.label ?? labelOf(source);
  const { ref, algorithm, hash } = revision ? parseRevision(revision) : {};
  if (!hash) return { type, repository, revision, shortRevision: revision };
  const digest = `${algorithm ?? 'sha256'}:`;
  return {
    type,
    repository,
    ref,
    revision: digest + hash,
    shortRevision: digest + hash.slice(0, 12),
  };
}

/** The commit that an artifact was built from, if its publisher said. */
export function originOf(
  source: Source | undefined,
  { revision, originRevision }: AppliedRevision,
): DeployedSource | undefined {
  const artifact = source?.artifact;
  // The source may have fetched a newer artifact than the one that runs.
  const origin =
    originRevision ??
    (isSameRevision(revision, artifact?.revision)
      ? artifact?.originRevision
      : undefined);
  const commit = commitIn(artifact?.originRepository, origin);
  return commit.revision ? commit : undefined;
}

/** A Kustomization's sources at a revision. The commit behind an artifact comes first. */
export function kustomizationSources(
  { sourceRef, path }: Kustomization,
  [link]: SourceLink[],
  applied: AppliedRevision | undefined,
): DeployedSource[] {
  const isForeign =
    applied?.isOfEarlierSource && !fetchOf(link?.source, applied.revision);
  const source = isForeign ? undefined : link?.source;
  const own = sourceAt(sourceRef?.kind, source, applied?.revision);
  const origin = applied && originOf(source, applied);
  return [origin ?? [], { ...own, path }].flat();
}

/** A release's chart, and then the commit that the chart was built from, if that is known. */
export function releaseSources(
  object: HelmRelease,
  links: SourceLink[],
  release: Release | undefined,
): DeployedSource[] {
  const source = links.at(-1)?.source;
  const path = object.chart ?? links[0]?.source?.chart;
  const version = release?.chartVersion;
  const hash = hashInVersion(version ?? '');
  const digest = release?.ociDigest;
  let commit = digest ? originOf(source, { revision: digest }) : undefined;
  if (source?.kind === 'GitRepository' && hash)
    commit = { ...commitIn(source.repository, `sha1:${hash}`), path };
  const chart: DeployedSource = {
    type: 'chart',
    repository: labelOf(source?.kind === 'HelmChart' ? undefined : source),
    path: release?.chartName ?? path,
    revision: version,
    shortRevision: version,
    url: commit?.url,
  };
  return [chart, commit ?? []].flat();
}

/** What an object has put in the cluster. A workload's labels can tell which chart made it. */
export function runningSources(
  object: Deliverer,
  links: SourceLink[],
  workloadLabels?: Record<string, string>,
): DeployedSource[] {
  return object.kind === 'Kustomization'
    ? kustomizationSources(object, links, object.running)
    : releaseSources(object, links, runningRelease(object, workloadLabels));
}

/** What a source has fetched. `behind` is a HelmChart's own source. */
export function fetchedBy(source: Source, behind?: Source): DeployedSource {
  const { kind, artifact, chart } = source;
  const fetched = sourceAt(kind, source, artifact?.revision);
  if (kind === 'HelmChart')
    return { ...fetched, repository: labelOf(behind), path: chart };
  return {
    ...fetched,
    url: fetched.url ?? (artifact && originOf(source, artifact)?.url),
  };
}
