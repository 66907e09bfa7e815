import type { ControlPlane } from '@capstan-gitops/devcluster';
import type { BenchCluster } from './BenchCluster';

export type ClusterRequest = ReturnType<ControlPlane['requests']>[number];

/** A watch that begins with every object is a list by another name. */
export function isList({ verb, uri }: ClusterRequest): boolean {
  const query = new URLSearchParams(uri.split('?')[1]);
  const replays =
    query.get('sendInitialEvents') === 'true' ||
    !Number(query.get('resourceVersion'));
  return verb === 'list' || (verb === 'watch' && replays);
}

/** What Capstan asked of the API server while `action` ran, by the audit log. */
export async function requestsDuring(
  { controlPlane, access }: BenchCluster,
  action: () => Promise<unknown>,
): Promise<ClusterRequest[]> {
  const before = controlPlane.requests(access.user);
  if (!before.some(isList))
    throw new Error("The audit log lacks even Capstan's first lists");
  await action();
  return controlPlane.requests(access.user).slice(before.length);
}

/** The last is a group's resources, which a reconnecting watch looks up again. */
const CHECKED_PATH = /^\/(version|apis|apis\/[^/]+\/[^/]+)$/;
const REVIEW_PATH = '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews';
/** The operator evidence that the default roles leave out. Their reviews share a path. */
const REFUSED_KINDS = 6;
const SECONDS_PER_UPKEEP = 4;

const pathOf = ({ uri }: ClusterRequest) => uri.split('?')[0];

/**
 * Leaves out what the mirror does on timers: it checks the server's version and API
 * groups, asks whether refused kinds still are, and reopens the watches that it had
 * `before`. Each is excused only at a pace far below that of the pages' requests.
 */
export function beyondUpkeep(
  requests: ClusterRequest[],
  before: ClusterRequest[],
  seconds: number,
): ClusterRequest[] {
  const watched = new Set(before.filter(it => it.verb === 'watch').map(pathOf));
  const counts = new Map<string, number>();
  return requests.filter(request => {
    const path = pathOf(request);
    const isReopened =
      request.verb === 'watch' && watched.has(path) && !isList(request);
    const isReview = path === REVIEW_PATH;
    if (!isReopened && !isReview && !CHECKED_PATH.test(path)) return true;
    const count = (counts.get(path) ?? 0) + 1;
    counts.set(path, count);
    return (
      count > ((isReview ? REFUSED_KINDS : 1) * seconds) / SECONDS_PER_UPKEEP
    );
  });
}
