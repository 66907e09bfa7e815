import {
  generationOf,
  numberAt,
  stringAt,
  stringsAt,
  timeAt,
  UNOBSERVED,
} from '@capstan-gitops/core';
import type { Verdict } from './compositionProviders';

/**
 * A verdict with a condition's reason, message and time.
 *
 * @public
 */
export const conditionVerdict = (
  health: Verdict['health'],
  condition: unknown,
): Verdict => ({
  health,
  phase: stringAt(condition, 'reason'),
  message: stringAt(condition, 'message'),
  since: timeAt(condition, 'lastTransitionTime'),
});

/**
 * The verdict of an object that is being deleted. Nothing for any other.
 *
 * @public
 */
export function deletionVerdict(raw: unknown): Verdict | undefined {
  const since = timeAt(raw, 'metadata', 'deletionTimestamp');
  if (!since) return undefined;
  const finalizers = stringsAt(raw, 'metadata', 'finalizers').join(', ');
  const message = finalizers
    ? `Its deletion waits for ${finalizers}.`
    : 'It is being deleted.';
  return { health: 'progressing', phase: 'Deleting', message, since };
}

/**
 * The verdict of an object to which no controller has written a status.
 *
 * @public
 */
export const unreportedVerdict = (raw: unknown): Verdict => ({
  health: 'progressing',
  message: 'No controller has reported on it yet.',
  since: timeAt(raw, 'metadata', 'creationTimestamp'),
});

/**
 * The verdict, unless the condition or status that it rests on is of an earlier generation.
 *
 * @public
 */
export function unlessOutdated(
  verdict: Verdict,
  raw: unknown,
  evidence: unknown,
): Verdict {
  // Go leaves a zero where a controller does not say.
  const observed = numberAt(evidence, 'observedGeneration') || Infinity;
  if (observed >= generationOf(raw)) return verdict;
  if (verdict.health !== 'degraded')
    return { health: 'progressing', message: UNOBSERVED };
  // The old message may quote values that the object no longer has.
  const message =
    'It failed before its last change, which the controller has not seen yet.';
  return { ...verdict, message };
}
