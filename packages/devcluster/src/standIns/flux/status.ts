import type { AdminClient } from '../../kubernetes/AdminClient';
import { type Condition, type FluxObject, REQUESTED_AT } from './kinds';

/** In whole seconds, as Kubernetes writes it. */
export const now = () => new Date().toISOString().replace(/\.\d+/, '');

/** What a reconciliation writes to the status. Fields that it leaves out stay. */
export interface Outcome {
  conditions: Condition[];
  [field: string]: unknown;
}

export const succeeded = (
  reason: string,
  message: string,
  alsoAs?: string,
): Condition[] =>
  ['Ready', ...(alsoAs ? [alsoAs] : [])].map(type => ({
    type,
    status: 'True',
    reason,
    message,
  }));

export const failed = (reason: string, message: string): Condition[] => [
  { type: 'Ready', status: 'False', reason, message },
];

export const retrying = (message: string): Condition => ({
  type: 'Reconciling',
  status: 'True',
  reason: 'ProgressingWithRetry',
  message,
});

export async function writeStatus(
  admin: AdminClient,
  object: FluxObject,
  outcome: Outcome,
): Promise<void> {
  const { generation, annotations } = object.metadata;
  const conditions = outcome.conditions.map(condition => {
    const same = object.status?.conditions?.find(
      ({ type, status, message }) =>
        type === condition.type &&
        status === condition.status &&
        message === condition.message,
    );
    return {
      ...condition,
      observedGeneration: generation,
      lastTransitionTime: same?.lastTransitionTime ?? now(),
    };
  });
  const isOver = conditions.some(
    ({ type, status }) =>
      ['Ready', 'Stalled'].includes(type) && status === 'True',
  );
  await admin.patchStatus(object, {
    ...outcome,
    conditions,
    observedGeneration: isOver ? generation : undefined,
    lastHandledReconcileAt: annotations?.[REQUESTED_AT],
  });
}
