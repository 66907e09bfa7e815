import {
  nodesOf,
  type InfrastructureCause,
  type InfrastructureNode,
  type InfrastructureTree,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Address } from '../../../notifications/message';
import { nodeAt } from '../nodes';

/** How long each state must last, in units of `delaySeconds`. */
const PATIENCE = {
  failure: 1,
  recovery: 2,
  // A new resource often fails until those that it refers to exist.
  newFailure: 4,
  // A workload's own notification comes first.
  workloadFailure: 2,
  unexplainedWorkloadFailure: 5,
  // A cloud can take half an hour to make a database.
  stuck: 120,
};

export type Trouble = 'failing' | 'stuck';
export type Ending = 'well' | 'gone';

/** What is to be done about an instance, if it stays as it is for `waitMs`. */
export type Step = { waitMs: number } & (
  | { type: Trouble; cause: InfrastructureCause }
  | { type: 'resolve'; ending: Ending }
);

/** What is known of an instance, from sources that are current. */
export interface Standing {
  /** Absent if it is gone. */
  tree?: InfrastructureTree;
  /** Set while the pods of one of its workloads have yet to be read. */
  isPending: boolean;
  /** What its owner has been sent, if that has not been resolved. */
  notice?: Pick<Address, 'part'>;
  isOpen: boolean;
  hasTold(trouble: Trouble): boolean;
  mayHaveParts(node: InfrastructureNode): boolean;
  about(cause: InfrastructureCause): {
    createdAt?: string;
    isDiagnosed?: boolean;
    /** Whether the same owner has been told of it as a workload. */
    isTold?: boolean;
  };
}

export interface Clock {
  delayMs: number;
  now: number;
  /** How long this leader has seen the tree fail or wait. A `stuck` step's wait includes it. */
  unreadyMs: number;
}

const ageOf = (time: string, now: number) => now - Date.parse(time);

/** A part that cannot be read is not known to have recovered, nor is one that may be behind such a part. */
function hasRecovered(
  tree: InfrastructureTree,
  { notice: { part } = {}, mayHaveParts }: Standing,
) {
  const blamed = part && nodeAt(tree, part);
  const mayHide = (it: InfrastructureNode) =>
    !part || it.kind === part.kind || mayHaveParts(it);
  return (blamed ? [blamed] : nodesOf(tree).filter(mayHide)).every(
    it => !it.stale && it.absence !== 'unread',
  );
}

function patienceWith(
  cause: InfrastructureCause,
  { createdAt, isDiagnosed }: ReturnType<Standing['about']>,
  { delayMs, now }: Clock,
): number {
  const newMs = PATIENCE.newFailure * delayMs;
  const isNew = createdAt && ageOf(createdAt, now) < newMs;
  const ofWorkload = isDiagnosed
    ? PATIENCE.workloadFailure
    : PATIENCE.unexplainedWorkloadFailure;
  const usual = cause.role === 'workload' ? ofWorkload : PATIENCE.failure;
  return Math.max(usual * delayMs, isNew ? newMs : 0);
}

/** The cluster's own clock counts, so that a restart does not begin an hour's wait again. */
function patienceWithWait({ since }: InfrastructureTree, clock: Clock): number {
  const { delayMs, now, unreadyMs } = clock;
  const beforeMs = since ? ageOf(since, now) - unreadyMs : 0;
  return Math.max(
    PATIENCE.stuck * delayMs - Math.max(beforeMs, 0),
    PATIENCE.newFailure * delayMs,
  );
}

export function nextStep(standing: Standing, clock: Clock): Step | undefined {
  const { tree, isPending, isOpen, hasTold, about } = standing;
  if (!tree || tree.health === 'healthy') {
    if (!isOpen || isPending || (tree && !hasRecovered(tree, standing)))
      return undefined;
    const ending = tree ? 'well' : 'gone';
    return {
      type: 'resolve',
      ending,
      waitMs: PATIENCE.recovery * clock.delayMs,
    };
  }
  const type = tree.health === 'degraded' ? 'failing' : 'stuck';
  if (tree.health === 'paused' || hasTold(type)) return undefined;

  const cause = tree.causes
    .filter(it => type === 'stuck' || it.health === 'degraded')
    .filter(it => !nodeAt(tree, it.object)?.stale)
    .find(it => !about(it).isTold);
  // Somebody chose to pause it, and knows.
  if (!cause || cause.health === 'paused') return undefined;
  const waitMs =
    type === 'failing'
      ? patienceWith(cause, about(cause), clock)
      : patienceWithWait(tree, clock);
  return { type, cause, waitMs };
}
