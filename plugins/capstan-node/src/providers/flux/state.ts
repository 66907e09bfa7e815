import {
  findCondition,
  generationOf,
  identityOf,
  numberAt,
  stringAt,
  timeAt,
  valueAt,
} from '../../extensions/providerApi';
import { messageOf } from './messages';
import type { FluxObject, State } from './model';

/** With these, Ready is False although nothing has failed. */
const WAITING = ['DependencyNotReady', 'HealthCheckCanceled'];
const SOURCE_IS_COMING = /(has not been reconciled|does not have an artifact)$/;

export const reasonOf = (condition: unknown) =>
  stringAt(condition, 'reason')?.slice(0, 100);

/** A condition, unless it is about an earlier spec. */
export function currentCondition(raw: unknown, type: string, status?: string) {
  const condition = findCondition(raw, type, status);
  const observed = numberAt(condition, 'observedGeneration') ?? Infinity;
  return observed < generationOf(raw) ? undefined : condition;
}

export const isSuspended = (raw: unknown) =>
  valueAt(raw, 'spec', 'suspend') === true;

/** Whether the controller is at work on the present spec, and has no verdict yet. */
export const isUndecided = (raw: unknown) =>
  !isSuspended(raw) &&
  !currentCondition(raw, 'Stalled', 'True') &&
  currentCondition(raw, 'Ready', 'Unknown') !== undefined;

function isWaiting(ready: unknown): boolean {
  const reason = reasonOf(ready) ?? '';
  if (reason !== 'SourceNotReady') return WAITING.includes(reason);
  return SOURCE_IS_COMING.test(stringAt(ready, 'message') ?? '');
}

/** The state of an object whose failure is told by this condition. */
export function failedBy(condition: unknown, raw: unknown): State {
  return {
    health: 'degraded',
    reason: reasonOf(condition),
    cause: reasonOf(condition),
    message: messageOf(condition, raw),
    since: timeAt(condition, 'lastTransitionTime'),
  };
}

/** What the conditions say at this moment. */
export function stateOf(raw: unknown): State {
  // Its conditions are frozen, and may quote values that the spec no longer has.
  if (isSuspended(raw)) return { health: 'paused' };
  const ready = currentCondition(raw, 'Ready');
  if (!ready) return { health: 'progressing' };
  const reason = reasonOf(ready);
  const status = stringAt(ready, 'status');
  const stalled = currentCondition(raw, 'Stalled', 'True');
  if (stalled) {
    const state = failedBy(status === 'False' ? ready : stalled, raw);
    return { ...state, isStalled: true };
  }
  if (status === 'True') return { health: 'healthy', reason };
  if (status !== 'False') return { health: 'progressing', reason };
  return isWaiting(ready)
    ? { health: 'progressing', reason, message: messageOf(ready, raw) }
    : failedBy(ready, raw);
}

/**
 * Flux wipes its verdict whenever it tries again. The last one stands until the same
 * attempt gets another.
 */
function settled(now: State, held: State, raw: unknown): State {
  if (held.health !== 'progressing' && isUndecided(raw)) return held;
  if (held.health !== 'degraded') return now;
  if (now.health === 'progressing') return held;
  if (now.health !== 'degraded' || now.cause !== held.cause) return now;
  // A stalled HelmRelease loses that condition while the controller looks at it again.
  const isLookedAt =
    reasonOf(findCondition(raw, 'Reconciling', 'True')) === 'Progressing';
  return isLookedAt && now.reason === held.reason
    ? held
    : { ...now, since: held.since };
}

/**
 * The fields that all of Flux's kinds have.
 *
 * @param input - What the controller works on, besides the spec.
 * @param held - The last version of the object, if the mirror has seen one.
 */
export function fluxObjectOf(
  raw: unknown,
  state: State,
  input: (string | undefined)[],
  held?: FluxObject,
): FluxObject {
  const generation = generationOf(raw);
  const attempt = [generation, ...input].join(' ');
  return {
    generation,
    ...identityOf(raw),
    isSuspended: isSuspended(raw),
    state: held?.attempt === attempt ? settled(state, held.state, raw) : state,
    attempt,
  };
}
