import {
  isFields,
  listAt,
  numberAt,
  stringAt,
  valueAt,
} from '../../kubernetes';
import type { ReportedCondition, ReportedStatus } from './model';

const MAX_CONDITIONS = 32;

function readCondition(raw: unknown): ReportedCondition {
  const status = stringAt(raw, 'status');
  return {
    type: stringAt(raw, 'type') ?? '',
    status: status === 'True' || status === 'False' ? status : 'Unknown',
    reason: stringAt(raw, 'reason') ?? '',
    message: stringAt(raw, 'message') ?? '',
    lastTransitionTime: stringAt(raw, 'lastTransitionTime'),
    observedGeneration: numberAt(raw, 'observedGeneration'),
  };
}

export function readStatus(status: unknown): ReportedStatus | undefined {
  if (!isFields(status)) return undefined;
  const bound = valueAt(status, 'frontendClassRef');
  const owner = valueAt(status, 'microFrontendRef');
  return {
    phase: stringAt(status, 'phase'),
    observedGeneration: numberAt(status, 'observedGeneration'),
    conditions: listAt(status, 'conditions')
      .slice(0, MAX_CONDITIONS)
      .map(readCondition),
    resolvedServiceURL: stringAt(status, 'resolvedServiceURL'),
    rejectionReason: stringAt(status, 'rejectionReason'),
    frontendClassRef: isFields(bound)
      ? {
          name: stringAt(bound, 'name') ?? '',
          namespace: stringAt(bound, 'namespace'),
          accepted: bound.accepted === true,
        }
      : undefined,
    microFrontendRef: isFields(owner)
      ? {
          name: stringAt(owner, 'name') ?? '',
          namespace: stringAt(owner, 'namespace') ?? '',
          found: owner.found === true,
        }
      : undefined,
    acceptedMicroFrontends: numberAt(status, 'acceptedMicroFrontends'),
    rejectedMicroFrontends: numberAt(status, 'rejectedMicroFrontends'),
  };
}
