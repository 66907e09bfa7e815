import type {
  ObjectReader,
  ProviderWorkload,
  SteeredWorkload,
} from '../../extensions/providerApi';
import type { Canary } from './canary';
import { ALL_TRAFFIC } from './plan';

/**
 * Where a release stands, which Flagger's phase alone does not say.
 *
 * - `pending`: the target has changed, and Flagger has yet to start.
 * - `outdated`: the target has changed since a failure. Flagger may never start on it.
 * - `reverted`: the phase is still Failed, but the target is what was last promoted.
 * - `stranded`: promotion broke the primary, and Flagger left the target running.
 */
export type Stage =
  | 'initializing'
  | 'settled'
  | 'pending'
  | 'analysing'
  | 'promoting'
  | 'finalising'
  | 'failed'
  | 'outdated'
  | 'reverted'
  | 'stranded'
  | 'terminating'
  | 'unknown';

export interface Release {
  canary: Canary;
  stage: Stage;
  target: SteeredWorkload;
  primary?: ProviderWorkload;
  /** The one that has the traffic, apart from a canary's share. Absent if that is a missing primary. */
  server?: ProviderWorkload;
  objects: ObjectReader;
}

const STAGES = new Map<string | undefined, Stage>([
  [undefined, 'initializing'],
  ['Initializing', 'initializing'],
  ['Initialized', 'settled'],
  ['Succeeded', 'settled'],
  ['Waiting', 'pending'],
  ['Progressing', 'analysing'],
  ['WaitingPromotion', 'analysing'],
  ['Promoting', 'promoting'],
  ['Finalising', 'finalising'],
  ['Failed', 'failed'],
  ['Terminating', 'terminating'],
  ['Terminated', 'terminating'],
]);

/** Not a number if there is no time, so that every comparison is false. */
export const timeOf = (time = '') => Date.parse(time);

export const areSame = (a: string[], b: string[]) => String(a) === String(b);

export const newestSetOf = (
  workload: ProviderWorkload,
  objects: ObjectReader,
) =>
  objects
    .replicaSetsOf(workload)
    ?.toSorted((a, b) => b.revision - a.revision)
    .at(0);

type Parts = Omit<Release, 'stage' | 'server'>;

/** A Deployment that is made again starts at revision 1, with a template that Flagger may know. */
function hasNewTemplate({ canary, target, objects }: Parts): boolean {
  const { revision = 0, createdAt } = newestSetOf(target, objects) ?? {};
  return revision > 1 && timeOf(createdAt) > timeOf(canary.since);
}

const hasOtherImages = ({ target, primary }: Parts) =>
  primary && !areSame(target.status.images, primary.status.images);

/** Flagger watches only the target, so it neither notices nor undoes such a change. */
export const isPrimaryEdited = (parts: Parts) =>
  hasOtherImages(parts) &&
  (parts.primary?.templateWrittenAt ?? 0) >
    (parts.target.templateWrittenAt ?? Infinity);

/** Whether the target went back to an earlier template, of the primary's images, after the run. */
function hasGoneBack(parts: Parts): boolean {
  const { canary, target, objects } = parts;
  const newest = newestSetOf(target, objects);
  return (
    !hasOtherImages(parts) &&
    (target.templateWrittenAt ?? 0) > timeOf(canary.since) &&
    (!newest || newest.earlierRevision !== undefined)
  );
}

/** While a Canary is Failed, Flagger notes the target's hash at every look. */
function stageAfterFailure(parts: Parts): Stage {
  const { canary, target, objects } = parts;
  const { appliedHash, promotedHash, tracksConfig, movedAt } = canary;
  const newest = newestSetOf(target, objects);
  if (!promotedHash || appliedHash !== promotedHash) {
    const hasChanged = hasNewTemplate(parts) || (newest && hasGoneBack(parts));
    return hasChanged ? 'outdated' : 'failed';
  }
  if (hasOtherImages(parts))
    return (target.templateWrittenAt ?? 0) >= timeOf(movedAt)
      ? 'pending'
      : 'failed';
  // A revert makes a new ReplicaSet too, if the old one has been pruned.
  if (hasNewTemplate(parts))
    return timeOf(newest?.createdAt) < timeOf(movedAt) ? 'reverted' : 'pending';
  // The hashes are also equal when it was a new ConfigMap or Secret that failed.
  return !tracksConfig || hasGoneBack(parts) ? 'reverted' : 'failed';
}

function stageOf(parts: Parts): Stage {
  const { phase, weight, isDeleted } = parts.canary;
  const stage = isDeleted ? 'terminating' : (STAGES.get(phase) ?? 'unknown');
  if (stage === 'settled') {
    const hasNewImages = hasOtherImages(parts) && !isPrimaryEdited(parts);
    return hasNewImages || hasNewTemplate(parts) ? 'pending' : stage;
  }
  if (stage !== 'failed') return stage;
  return weight === ALL_TRAFFIC ? 'stranded' : stageAfterFailure(parts);
}

function serverOf({ canary, target, primary }: Parts, stage: Stage) {
  const isTargetUp = target.status.replicas?.desired !== 0;
  if (stage === 'initializing' || canary.phase === 'Terminated')
    return isTargetUp ? target : (primary ?? target);
  // Without a router, the Service goes on selecting the primary's pods.
  const isStranded = canary.phase === 'Failed' && canary.weight === ALL_TRAFFIC;
  if (isStranded && canary.hasRouter) return target;
  return stage === 'terminating' ? (primary ?? target) : primary;
}

export function releaseOf(
  canary: Canary,
  target: SteeredWorkload,
  objects: ObjectReader,
): Release {
  const parts = { canary, target, primary: target.primary, objects };
  const stage = stageOf(parts);
  return { ...parts, stage, server: serverOf(parts, stage) };
}
