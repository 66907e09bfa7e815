import {
  ROLLOUT_ACTIONS,
  type RolloutAction,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { kubernetesTime, type Fields } from '../../kubernetes';
import { obstacleTo, type ActionContext } from './obstacles';
import { hasCurrentStep, type RolloutState } from './state';

const isUnderWay = ({ currentHash, stableHash }: RolloutState) =>
  stableHash !== undefined && currentHash !== stableHash;

function mayPromote(rollout: RolloutState): boolean {
  if (!isUnderWay(rollout) || rollout.aborted || rollout.promoteFull)
    return false;
  // After an inconclusive analysis of a blue-green, the same patch only runs it again.
  if (rollout.strategy === 'blue-green')
    return rollout.pause?.reason === 'BlueGreenPause';
  if (rollout.pause) return true;
  // The controller has yet to act on the last promotion, so another would skip a step.
  if (rollout.controllerPause) return false;
  return rollout.stepIndex !== undefined && hasCurrentStep(rollout);
}

/** Past its last step or its switch, a revision becomes stable whether paused or not. */
function mayPause(rollout: RolloutState): boolean {
  const { aborted, pausedByPerson, promoteFull, steps, weight } = rollout;
  if (!isUnderWay(rollout) || aborted || pausedByPerson || promoteFull)
    return false;
  if (rollout.strategy === 'blue-green')
    return rollout.activeHash !== rollout.currentHash;
  return hasCurrentStep(rollout) || (steps.length === 0 && !weight?.hasRouter);
}

const APPLIES: Record<RolloutAction, (rollout: RolloutState) => boolean> = {
  promote: mayPromote,
  'promote-full': rollout => isUnderWay(rollout) && !rollout.promoteFull,
  // A person's pause keeps the controller from finishing an abort.
  abort: rollout =>
    isUnderWay(rollout) && (!rollout.aborted || rollout.pausedByPerson),
  // Until the controller has seen the abort, a retry would go on from the same step.
  retry: rollout =>
    rollout.aborted && rollout.abortedAt !== undefined && !rollout.promoteFull,
  pause: mayPause,
  resume: rollout => rollout.pausedByPerson,
  restart: () => true,
};

/**
 * The actions that the controller would carry out now. `obstacles` says why it
 * would not carry out the others that fit the Rollout's state.
 */
export function applicableActions(
  rollout: RolloutState,
  context: ActionContext = {},
): { actions: RolloutAction[]; obstacles: Map<RolloutAction, string> } {
  const sought = ROLLOUT_ACTIONS.filter(action => APPLIES[action](rollout));
  const obstacles = new Map<RolloutAction, string>();
  for (const action of sought) {
    const obstacle = obstacleTo(action, rollout, context);
    if (obstacle) obstacles.set(action, obstacle);
  }
  return { actions: sought.filter(it => !obstacles.has(it)), obstacles };
}

/**
 * What a person relies on in choosing an action. While it stays the same,
 * other changes of the Rollout, such as its scale, do not matter.
 */
export function basisOf(action: RolloutAction, rollout: RolloutState): string {
  const { specDigest, currentHash, stableHash, aborted, pause } = rollout;
  const release = [specDigest, currentHash, stableHash, aborted];
  const bases: Record<RolloutAction, unknown[]> = {
    promote: [
      ...release,
      rollout.stepIndex,
      pause,
      rollout.controllerPause,
      rollout.pausedByPerson,
    ],
    'promote-full': [...release, rollout.pausedByPerson],
    abort: release,
    retry: [...release, rollout.abortedAt],
    pause: [...release, rollout.pausedByPerson],
    resume: [...release, rollout.pausedByPerson],
    restart: [specDigest, rollout.restartAt],
  };
  return JSON.stringify(bases[action]);
}

/** A merge patch. One with `status` goes to the status subresource. */
export type RolloutPatch = { status: Fields } | { spec: Fields };

const RESUME = { spec: { paused: false } };
const END_PAUSE = { status: { pauseConditions: null } };
/** Unlike END_PAUSE, this does not tell the controller that a pause step is done. */
const NEVER_PAUSED = { pauseConditions: null, controllerPause: false };

function promotion(rollout: RolloutState): RolloutPatch[] {
  const { steps, stepIndex = 0, pause, pausedByPerson, runs } = rollout;
  const resume = pausedByPerson ? [RESUME] : [];
  // A paused controller forgets that a pause was ended, and enters it again.
  if (rollout.strategy === 'blue-green') return [...resume, END_PAUSE];
  const type = steps[stepIndex]?.type;
  const isStepInconclusive =
    (pause?.reason === 'InconclusiveExperiment' && type === 'experiment') ||
    runs.some(it => it.purpose === 'step' && it.phase === 'Inconclusive');
  const controllerMovesOn = !pausedByPerson && type === 'pause';
  const leavesStep =
    !pause ||
    isStepInconclusive ||
    (pause.reason === 'CanaryPauseStep' && !controllerMovesOn);
  if (!leavesStep) return [END_PAUSE, ...resume];
  const currentStepIndex = Math.min(stepIndex + 1, steps.length);
  return [{ status: { ...NEVER_PAUSED, currentStepIndex } }, ...resume];
}

/**
 * The pause that the controller must have seen before a promotion leaves a
 * step that is still measuring. The controller writes without a version, so its
 * pause for an inconclusive verdict could land on the next step and end a manual pause.
 */
export function holdBefore(
  action: RolloutAction,
  { pause, steps, stepIndex = 0 }: RolloutState,
  now: Date,
): RolloutPatch | undefined {
  const type = steps[stepIndex]?.type;
  const isMeasuring = !pause && (type === 'analysis' || type === 'experiment');
  if (action !== 'promote' || !isMeasuring) return undefined;
  // The controller removes a pause with this reason, and no other, if the step ends meanwhile.
  const condition = {
    reason: 'CanaryPauseStep',
    startTime: kubernetesTime(now),
  };
  return { status: { pauseConditions: [condition], controllerPause: true } };
}

/** Takes a hold away, and keeps a pause that the controller has added to it. */
export function liftingOfHold({ pause }: RolloutState): RolloutPatch {
  if (!pause?.needsPerson) return { status: NEVER_PAUSED };
  const { reason, since: startTime } = pause;
  return { status: { pauseConditions: [{ reason, startTime }] } };
}

function fullPromotion({ strategy, runs }: RolloutState): Fields {
  const hasBadVerdict = runs.some(({ phase }) =>
    ['Failed', 'Error', 'Inconclusive'].includes(phase),
  );
  if (strategy !== 'blue-green' || !hasBadVerdict) return { promoteFull: true };
  // Else the controller applies that verdict again, to the revision that is then stable.
  const blueGreen = {
    prePromotionAnalysisRunStatus: null,
    postPromotionAnalysisRunStatus: null,
  };
  return { promoteFull: true, blueGreen };
}

/** The patches that carry out an action that applies, in order. */
export function patchesFor(
  action: RolloutAction,
  rollout: RolloutState,
  now: Date,
): RolloutPatch[] {
  const thenResume = rollout.pausedByPerson ? [RESUME] : [];
  const patches: Record<RolloutAction, RolloutPatch[]> = {
    promote: promotion(rollout),
    'promote-full': [{ status: fullPromotion(rollout) }, ...thenResume],
    // The controller erases an abort for as long as a full promotion is asked for.
    abort: [{ status: { abort: true, promoteFull: false } }, ...thenResume],
    retry: [{ status: { abort: false } }, ...thenResume],
    pause: [{ spec: { paused: true } }],
    resume: [RESUME],
    restart: [{ spec: { restartAt: kubernetesTime(now) } }],
  };
  return patches[action];
}
