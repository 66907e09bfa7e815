import {
  ConflictError,
  ServiceUnavailableError,
  toError,
} from '@backstage/errors';
import type { RolloutAction } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  applicableActions,
  basisOf,
  describeObject,
  holdBefore,
  liftingOfHold,
  patchesFor,
  type ActionContext,
  type RolloutPatch,
} from '@capstan-gitops/core';
import { followUp, onceObserved } from './followUp';
import {
  isSameObject,
  isSameRelease,
  type Identity,
  type Rollout,
  type RolloutClient,
} from './RolloutClient';

interface ActionOrder {
  action: RolloutAction;
  /** The Rollout as it was when the right to act on it was decided. */
  authorised: Identity;
  /** The version that the caller saw, and the action's basis at it, if that is known. */
  seen: { resourceVersion: string; basis?: string };
  context: ActionContext;
}

/** The step may have ended by itself meanwhile. The patch then only takes the hold away. */
function mayLeave(held: Rollout, fresh: Rollout): boolean {
  const { aborted, promoteFull, runs, stepIndex = 0 } = fresh.rollout;
  const stepsOn = stepIndex - (held.rollout.stepIndex ?? 0);
  // The controller would raise this verdict again, and so pass over a pause step.
  const isInDoubt = runs.some(
    it => it.purpose === 'background' && it.phase === 'Inconclusive',
  );
  return (
    isSameRelease(held, fresh) &&
    !aborted &&
    !promoteFull &&
    !isInDoubt &&
    (stepsOn === 0 || stepsOn === 1)
  );
}

/** A hold must not be left behind, since a failed analysis cannot abort a held step. */
async function liftHold(client: RolloutClient): Promise<void> {
  for (let attempt = 0; attempt < 5; attempt++) {
    const fresh = await client.read();
    if (!fresh.rollout.isHeld) return;
    if (await client.patch(fresh, liftingOfHold(fresh.rollout))) return;
  }
  throw new Error('It keeps changing');
}

/** Sends a promotion's patch once the controller has seen the hold, or else lifts the hold. */
async function leaveHeldStep(
  client: RolloutClient,
  held: Rollout,
  patch: RolloutPatch,
): Promise<Rollout> {
  try {
    const { latest, isUnanswered } = await followUp(client, 'promote', held);
    if (isUnanswered)
      throw new ServiceUnavailableError(
        'Argo Rollouts did not answer in time, or the rollout changed, so the step was not skipped. Look at it, and try again.',
      );
    return await client.patchIf(latest, patch, it => mayLeave(held, it));
  } catch (thrown) {
    const error = toError(thrown);
    await liftHold(client).catch(() => {
      error.message = `The rollout may be held at its step until it is promoted or aborted. ${error.message}`;
    });
    throw error;
  }
}

/**
 * Carries out an action, unless something that matters to it has changed since
 * the version that the caller saw. Gives the version that results.
 */
export async function act(
  client: RolloutClient,
  { action, authorised, seen, context }: ActionOrder,
): Promise<string> {
  const start = await onceObserved(client).catch(thrown => {
    const error = toError(thrown);
    error.message += ' Nothing was changed.';
    throw error;
  });
  const basis =
    start.rollout.resourceVersion === seen.resourceVersion
      ? basisOf(action, start.rollout)
      : seen.basis;

  function isStillMeant(fresh: Rollout): boolean {
    if (!isSameObject(authorised, fresh)) return false;
    if (basisOf(action, fresh.rollout) !== basis) return false;
    const { actions, obstacles } = applicableActions(fresh.rollout, context);
    if (actions.includes(action)) return true;
    const hint =
      obstacles.get(action) ?? `These do: ${actions.join(', ') || 'none'}.`;
    throw new ConflictError(
      `The action ${action} does not apply to ${describeObject(client.object)} now. ${hint}`,
    );
  }

  const [first, planned] = patchesFor(action, start.rollout, new Date());
  const hold = holdBefore(action, start.rollout, new Date());
  let result = await client.patchIf(start, hold ?? first, isStillMeant);
  if (hold) result = await leaveHeldStep(client, result, first);
  // A pause that came in between would keep an abort or a retry from working, so plan again.
  const second = ['abort', 'retry'].includes(action)
    ? patchesFor(action, result.rollout, new Date())[1]
    : planned;
  if (second) {
    result = await client
      .patchIf(result, second, fresh => isSameRelease(start, fresh))
      .catch(thrown => {
        const error = toError(thrown);
        const half =
          'status' in first
            ? `The action ${action} is stored, but takes effect only when the rollout is resumed.`
            : 'The rollout was resumed, but not promoted.';
        error.message = `${half} ${error.message}`;
        throw error;
      });
  }
  const { latest } = await followUp(client, action, result);
  return latest.rollout.resourceVersion;
}
