import type { RollingUpdate } from '@capstan-gitops/backstage-plugin-capstan-common';
import { listAt, numberAt, stringAt, valueAt } from '../kubernetes';
import { messageAt } from '../kubernetes/text';

function failedCondition(raw: unknown): string | undefined {
  const conditions = listAt(raw, 'status', 'conditions');
  const find = (type: string, status: string) =>
    conditions.find(
      it => stringAt(it, 'type') === type && stringAt(it, 'status') === status,
    );
  const failed = find('ReplicaFailure', 'True') ?? find('Progressing', 'False');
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

/** The fields of the status that count all pods and the updated ones. */
const COUNTS = new Map([
  ['Deployment', ['replicas', 'updatedReplicas']],
  ['Rollout', ['replicas', 'updatedReplicas']],
  ['StatefulSet', ['replicas', 'updatedReplicas']],
  ['DaemonSet', ['currentNumberScheduled', 'updatedNumberScheduled']],
]);

export function rollingUpdateOf(
  kind: string,
  raw: unknown,
): RollingUpdate | undefined {
  const count = (field: string) => numberAt(raw, 'status', field) ?? 0;
  const [all, updated] = COUNTS.get(kind)?.map(count) ?? [];
  if (all === undefined) return undefined;
  const desired =
    kind === 'DaemonSet'
      ? count('desiredNumberScheduled')
      : (numberAt(raw, 'spec', 'replicas') ?? 1);
  const old = Math.max(all - updated, 0);
  // A Rollout's own phase and message say why it has stopped.
  const stalled =
    kind === 'Rollout'
      ? undefined
      : (failedCondition(raw) ?? heldBack(raw, old));
  return { updated, desired, old, stalled };
}
