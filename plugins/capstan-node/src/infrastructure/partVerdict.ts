import {
  findCondition,
  groupOf,
  listAt,
  qualifiedKind,
  stringAt,
  valueAt,
} from '@capstan-gitops/core';
import type { Verdict } from '../extensions/compositionProviders';
import {
  conditionVerdict,
  deletionVerdict,
  unlessOutdated,
  unreportedVerdict,
} from '../extensions/compositionVerdicts';

const HEALTHY: Verdict = { health: 'healthy' };
const FAILURE_TYPES = [
  'Stalled',
  'Failed',
  'Degraded',
  'ACK.Terminal',
  'ACK.Recoverable',
];
/** The first that an object has sums it up. */
const READY_TYPES = [
  'Ready',
  'Available',
  'ACK.ResourceSynced',
  'Healthy',
  'Programmed',
  'Established',
  'Complete',
  'Succeeded',
  'Accepted',
];
/** Many controllers say Ready=False while they work, so only their words tell of a failure. */
const FAILURE =
  /fail(?!ing over|over)|error|invalid|denied|forbidden|unrecoverable|unable to|degraded|^lost$/i;
const AT_REST =
  /^(ready|running|active|available|bound|healthy|succeeded|completed?)$/i;
const STUCK_CONTAINER = /BackOff$|^Err|Error$|^Invalid/;

const firstTrue = (raw: unknown, types: string[]) =>
  types.map(it => findCondition(raw, it, 'True')).find(Boolean);

const phaseOf = (raw: unknown) =>
  stringAt(raw, 'status', 'phase') ??
  stringAt(raw, 'status', 'state') ??
  stringAt(raw, 'status', 'health', 'status');

function byPhase(raw: unknown): Verdict {
  const phase = phaseOf(raw);
  const message = stringAt(raw, 'status', 'message');
  if (!phase)
    return {
      health: 'unknown',
      message: 'Its status does not say whether it is ready.',
    };
  if (AT_REST.test(phase)) return { health: 'healthy', phase };
  return {
    health: FAILURE.test(phase) ? 'degraded' : 'progressing',
    phase,
    message,
  };
}

function byConditions(raw: unknown): Verdict {
  const failed = firstTrue(raw, FAILURE_TYPES);
  const summary =
    failed ?? READY_TYPES.map(it => findCondition(raw, it)).find(Boolean);
  const status = valueAt(raw, 'status');
  if (!summary) return unlessOutdated(byPhase(raw), raw, status);

  const isReady = !failed && stringAt(summary, 'status') === 'True';
  const words = [stringAt(summary, 'reason'), phaseOf(raw)];
  const hasFailed = failed || words.some(it => FAILURE.test(it ?? ''));
  const unready = hasFailed ? 'degraded' : 'progressing';
  const verdict = conditionVerdict(isReady ? 'healthy' : unready, summary);
  if (!isReady) {
    verdict.phase = phaseOf(raw) ?? verdict.phase;
    verdict.message = stringAt(raw, 'status', 'phaseReason') ?? verdict.message;
  }
  const evidence = valueAt(status, 'observedGeneration') ? status : summary;
  return unlessOutdated(verdict, raw, evidence);
}

function job(raw: unknown): Verdict {
  const failed = firstTrue(raw, ['Failed', 'FailureTarget']);
  if (failed) return conditionVerdict('degraded', failed);
  const complete = firstTrue(raw, ['Complete']);
  if (complete) return conditionVerdict('healthy', complete);
  return valueAt(raw, 'spec', 'suspend') === true
    ? { health: 'paused', phase: 'Suspended' }
    : { health: 'progressing', message: 'It has not finished.' };
}

function pod(raw: unknown): Verdict {
  const phase = phaseOf(raw);
  if (phase === 'Succeeded' || phase === 'Failed') return byPhase(raw);
  const stuck = ['initContainerStatuses', 'containerStatuses']
    .flatMap(key => listAt(raw, 'status', key))
    .map(it => valueAt(it, 'state', 'waiting'))
    .find(it => STUCK_CONTAINER.test(stringAt(it, 'reason') ?? ''));
  if (stuck) return conditionVerdict('degraded', stuck);
  const ready = findCondition(raw, 'Ready', 'True');
  if (ready) return { ...conditionVerdict('healthy', ready), phase };
  const waiting =
    findCondition(raw, 'PodScheduled', 'False') ?? findCondition(raw, 'Ready');
  return { ...conditionVerdict('progressing', waiting), phase };
}

function autoscaler(raw: unknown): Verdict {
  const stuck = findCondition(raw, 'AbleToScale', 'False');
  if (stuck) return conditionVerdict('degraded', stuck);
  const active = findCondition(raw, 'ScalingActive');
  if (!active) return unreportedVerdict(raw);
  const reason = stringAt(active, 'reason') ?? '';
  if (stringAt(active, 'status') === 'True' || reason === 'ScalingDisabled')
    return HEALTHY;
  // New pods have no metrics for a minute.
  const isWaiting = reason.startsWith('FailedGet');
  return conditionVerdict(isWaiting ? 'progressing' : 'degraded', active);
}

const ingress = (raw: unknown): Verdict =>
  listAt(raw, 'status', 'loadBalancer', 'ingress').length > 0
    ? HEALTHY
    : { health: 'progressing', message: 'It has no address yet.' };

/** A route's status is a list, with one entry for each Gateway. */
function route(raw: unknown): Verdict {
  const parents = listAt(raw, 'status', 'parents');
  const conditions = parents.flatMap(it => listAt(it, 'conditions'));
  const refused = conditions.find(
    it =>
      stringAt(it, 'status') === 'False' &&
      ['Accepted', 'ResolvedRefs'].includes(stringAt(it, 'type') ?? ''),
  );
  if (refused) return conditionVerdict('degraded', refused);
  const isAccepted = (status: unknown) =>
    findCondition({ status }, 'Accepted', 'True');
  return parents.length > 0 && parents.every(isAccepted)
    ? HEALTHY
    : unreportedVerdict(raw);
}

/** By qualified kind. */
const BY_KIND = new Map<string, (raw: unknown) => Verdict>([
  ['Job.batch', job],
  ['Pod.', pod],
  ['HorizontalPodAutoscaler.autoscaling', autoscaler],
  ['Ingress.networking.k8s.io', ingress],
  ['HTTPRoute.gateway.networking.k8s.io', route],
  ['GRPCRoute.gateway.networking.k8s.io', route],
  // Their status counts other objects, and judges nothing.
  ['PodDisruptionBudget.policy', () => HEALTHY],
  ['ResourceQuota.', () => HEALTHY],
]);

/**
 * Judges a part that no provider knows, by Kubernetes' conventions.
 *
 * @param hasStatus - Whether its kind has a status subresource. Without one, to exist is all that it can do.
 */
export function partVerdict(raw: unknown, hasStatus: boolean): Verdict {
  const kind = stringAt(raw, 'kind') ?? '';
  const own = BY_KIND.get(qualifiedKind({ group: groupOf(raw), kind }));
  const isSilent = Object.keys(valueAt(raw, 'status') ?? {}).length === 0;
  const silence = hasStatus ? unreportedVerdict(raw) : HEALTHY;
  const verdict = own?.(raw) ?? (isSilent ? silence : byConditions(raw));
  const deletion = deletionVerdict(raw);
  return deletion && verdict.health !== 'degraded' ? deletion : verdict;
}
