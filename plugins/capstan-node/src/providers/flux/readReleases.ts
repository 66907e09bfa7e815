import {
  findCondition,
  listAt,
  numberAt,
  stringAt,
  timeAt,
  valueAt,
} from '../../extensions/providerApi';
import type { HelmRelease, Release } from './model';
import { millisecondsAt } from './readApplies';
import { revisionAt } from './revisions';
import { isSuspended } from './state';

const MAX_RELEASES = 10;
/** A release that follows a change of the spec by more than this may have another cause. */
const REACTION_MS = 60_000;
const ACTION = /^Running '(install|upgrade|rollback)' action/;

/** When the spec was last written, if a Kustomization did that. */
function specAppliedAt(raw: unknown): number | undefined {
  const [last] = listAt(raw, 'metadata', 'managedFields')
    .filter(it => valueAt(it, 'fieldsV1', 'f:spec'))
    .map(it => ({
      manager: stringAt(it, 'manager'),
      at: millisecondsAt(it, 'time') ?? 0,
    }))
    .sort((a, b) => b.at - a.at);
  return last?.manager === 'kustomize-controller' ? last.at : undefined;
}

export const startOf = ({ deployedAt }: Release) =>
  Date.parse(deployedAt ?? '') || undefined;

type Input = Pick<Release, 'chartVersion' | 'configDigest'>;

const hasSameInput = (a: Input, b: Input) =>
  a.chartVersion === b.chartVersion && a.configDigest === b.configDigest;

/** The write of the spec that a release answers, or that the failed one did which it tries again. */
function promptOf(
  raw: unknown,
  release: Input,
  startedAt: number | undefined,
  earlier: Release[],
): number | undefined {
  const at = specAppliedAt(raw);
  if (!at || !startedAt || at > startedAt) return undefined;
  const isRetry = earlier.some(
    it =>
      it.promptedAt === at &&
      it.status === 'failed' &&
      hasSameInput(it, release),
  );
  const isFirstSince = earlier.every(it => (startOf(it) ?? at) < at);
  return isRetry || (isFirstSince && startedAt - at <= REACTION_MS)
    ? at
    : undefined;
}

/** @param earlier - Newest first. */
const putsBack = (release: Input, [last, ...earlier]: Release[]) =>
  last?.status === 'failed' &&
  earlier.some(it => it.status === 'superseded' && hasSameInput(it, release));

const endOfLatest = (raw: unknown) =>
  Math.max(
    ...['Released', 'Remediated'].map(
      type =>
        millisecondsAt(findCondition(raw, type), 'lastTransitionTime') ?? 0,
    ),
  ) || undefined;

/** `status.history`, newest first. What Flux says only of its latest release is kept from `held`. */
export function releasesOf(raw: unknown, held?: HelmRelease): Release[] {
  const listed = listAt(raw, 'status', 'history')
    .map(it => ({
      version: numberAt(it, 'version') ?? 0,
      status: revisionAt(it, 'status') ?? 'unknown',
      chartName: revisionAt(it, 'chartName'),
      chartVersion: revisionAt(it, 'chartVersion'),
      ociDigest: revisionAt(it, 'ociDigest'),
      deployedAt: timeAt(it, 'lastDeployed'),
      configDigest: revisionAt(it, 'configDigest'),
      action: stringAt(it, 'action'),
    }))
    .sort((a, b) => b.version - a.version)
    .slice(0, MAX_RELEASES);
  const known = held?.releases ?? [];
  return listed.map(({ action, ...release }, index) => {
    const { version, deployedAt } = release;
    const seen = known.find(
      it => it.version === version && it.deployedAt === deployedAt,
    );
    if (seen) {
      const { finishedAt, promptedAt, isRollback } = seen;
      return { ...release, finishedAt, promptedAt, isRollback };
    }
    const isLatest = index === 0;
    const finishedAt = isLatest ? endOfLatest(raw) : undefined;
    // Flux overwrites the action of a release when it replaces it.
    const isRollback =
      isLatest && action
        ? action === 'rollback'
        : putsBack(release, listed.slice(index + 1));
    if (isRollback) return { ...release, finishedAt, isRollback };
    const earlier = [...known, ...listed].filter(it => it.version < version);
    // One that Flux has forgotten may have answered the spec already.
    if (version > 1 && !earlier.some(it => it.version === version - 1))
      return { ...release, finishedAt };
    const running = held?.releasing;
    const promptedAt =
      running && isLatest && hasSameInput(running, release)
        ? running.promptedAt
        : promptOf(raw, release, startOf(release), earlier);
    return { ...release, finishedAt, promptedAt };
  });
}

/** The action that Helm is running now. Its history has it only once it is over. */
export function releaseUnderWayOf(
  raw: unknown,
  releases: Release[],
  held?: HelmRelease,
): HelmRelease['releasing'] {
  const progress = findCondition(raw, 'Reconciling', 'True');
  const action = ACTION.exec(stringAt(progress, 'message') ?? '')?.[1];
  const startedAt = millisecondsAt(progress, 'lastTransitionTime');
  if (!action || !startedAt || isSuspended(raw)) return undefined;
  if (action === 'rollback') return { startedAt, isRollback: true };
  const attempt = {
    chartVersion: revisionAt(raw, 'status', 'lastAttemptedRevision'),
    configDigest: revisionAt(raw, 'status', 'lastAttemptedConfigDigest'),
    ociDigest: revisionAt(raw, 'status', 'lastAttemptedRevisionDigest'),
  };
  // The condition is written a moment before what is attempted.
  const [latest] = releases;
  if (latest?.status === 'deployed' && hasSameInput(latest, attempt))
    return undefined;
  const seen = held?.releasing;
  if (seen?.startedAt === startedAt && hasSameInput(seen, attempt)) return seen;
  const earlier = [...(held?.releases ?? []), ...releases];
  const promptedAt = promptOf(raw, attempt, startedAt, earlier);
  return { ...attempt, startedAt, promptedAt };
}
