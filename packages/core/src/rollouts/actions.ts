import {
  ROLLOUT_ACTIONS,
  type RolloutAction,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Fields } from '../kubernetes';
import { hasCurrentStep, isPromoted, type RolloutState } from './state';

const isUnderWay = ({ currentHash, stableHash }: RolloutState) =>
  currentHash !== stableHash;

function mayPromote(rollout: RolloutState): boolean {
  if (rollout.aborted || rollout.promoteFull) return false;
  if (rollout.pause) return true;
  // The controller has yet to act on the last promotion, so another would skip a step.
  if (rollout.controllerPause) return false;
  return (
    rollout.stepIndex !== undefined &&
    hasCurrentStep(rollout) &&
    !isPromoted(rollout)
  );
}

const APPLIES: Record<RolloutAction, (rollout: RolloutState) => boolean> = {
  promote: mayPromote,
  'promote-full': rollout => isUnderWay(rollout) && !rollout.promoteFull,
  abort: rollout => isUnderWay(rollout) && !rollout.aborted,
  retry: rollout => rollout.aborted,
  pause: rollout =>
    isUnderWay(rollout) && !rollout.aborted && !rollout.pausedByPerson,
  resume: rollout => rollout.pausedByPerson,
  restart: () => true,
};

/** @public */
export function applicableActions(rollout: RolloutState): RolloutAction[] {
  return ROLLOUT_ACTIONS.filter(action => APPLIES[action](rollout));
}

/**
 * A merge patch. One with `status` goes to the status subresource.
 *
 * @public
 */
export type RolloutPatch = { status: Fields } | { spec: Fields };

function promotion(rollout: RolloutState): Fields {
  const { steps, stepIndex, pause, controllerPause, runs } = rollout;
  const currentStepIndex = Math.min((stepIndex ?? 0) + 1, steps.length);
  const isInconclusive = runs.some(
    ({ purpose, phase }) => purpose === 'step' && phase === 'Inconclusive',
  );
  if (pause && controllerPause && isInconclusive)
    return { pauseConditions: null, controllerPause: false, currentStepIndex };
  // The controller leaves a pause step by itself once its condition is gone.
  if (pause) return { pauseConditions: null };
  return { pauseConditions: null, currentStepIndex };
}

/**
 * The patches that carry out an action that applies, in order, as Argo's own client sends them.
 *
 * @public
 */
export function patchesFor(
  action: RolloutAction,
  rollout: RolloutState,
  now: Date,
): RolloutPatch[] {
  const resume = { spec: { paused: false } };
  const thenResume = rollout.pausedByPerson ? [resume] : [];
  const restartAt = now.toISOString().replace(/\.\d+Z$/, 'Z');
  const patches: Record<RolloutAction, RolloutPatch[]> = {
    promote: [{ status: promotion(rollout) }, ...thenResume],
    'promote-full': [{ status: { promoteFull: true } }, ...thenResume],
    abort: [{ status: { abort: true } }],
    retry: [{ status: { abort: false } }],
    pause: [{ spec: { paused: true } }],
    resume: [resume],
    restart: [{ spec: { restartAt } }],
  };
  return patches[action];
}
