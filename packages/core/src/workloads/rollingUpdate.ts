import type { RollingUpdate } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  findCondition,
  messageAt,
  numberAt,
  stringAt,
  valueAt,
} from '../kubernetes';

function failedCondition(raw: unknown): string | undefined {
  const failed =
    findCondition(raw, 'ReplicaFailure', 'True') ??
    findCondition(raw, 'Progressing', 'False');
  if (!failed) return undefined;
  const text = [stringAt(failed, 'reason'), messageAt(failed, 'message')];
  return text.filter(Boolean).join(': ') || 'The update makes no progress';
}

/** StatefulSets and DaemonSets have no deadline, so only their strategy can say that they will not finish. */
function heldBack(raw: unknown, old: number): string | undefined {
  if (old === 0) return undefined;
  const strategy = valueAt(raw, 'spec', 'updateStrategy');
  if (stringAt(strategy, 'type') === 'OnDelete')
    return 'The strategy is OnDelete, so old pods stay until they are deleted';
  const partition = numberAt(strategy, 'rollingUpdate', 'partition') ?? 0;
  return old <= partition
    ? `The partition keeps pods below ordinal ${partition} on the old revision`
    : undefined;
}

/** For the kinds that count their pods in `replicas` and `updatedReplicas`. */
export function podCounts(raw: unknown): RollingUpdate {
  const count = (field: string) => numberAt(raw, 'status', field) ?? 0;
  const updated = count('updatedReplicas');
  const desired = numberAt(raw, 'spec', 'replicas') ?? 1;
  return { updated, desired, old: Math.max(count('replicas') - updated, 0) };
}

export function rollingUpdateOf(
  raw: unknown,
  counts = podCounts(raw),
): RollingUpdate {
  return {
    ...counts,
    stalled: failedCondition(raw) ?? heldBack(raw, counts.old),
  };
}
