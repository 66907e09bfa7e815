import { ServiceUnavailableError, toError } from '@backstage/errors';
import { liftingOfHold, type RolloutPatch } from '@capstan-gitops/core';
import { followUp } from './followUp';
import {
  isSameRelease,
  type Rollout,
  type RolloutClient,
} from './RolloutClient';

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
export async function leaveHeldStep(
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
