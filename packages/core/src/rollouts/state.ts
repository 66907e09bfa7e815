import type {
  AnalysisRun,
  RolloutDetails,
  RolloutPause,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { isFields, listAt, numberAt, stringAt, valueAt } from '../kubernetes';
import { messageAt, timeAt } from '../kubernetes/text';
import { revisionOf } from './ownership';
import { rolloutPhase } from './phase';
import { describeStep, durationSeconds, type StepDefinition } from './steps';

/** A run as the Rollout's own status reports it. */
export type ReportedRun = Pick<
  AnalysisRun,
  'name' | 'phase' | 'message' | 'purpose'
>;

/**
 * What the mirror keeps of an Argo Rollout, beside what it keeps of any workload.
 *
 * @public
 */
export interface RolloutState extends Pick<
  RolloutDetails,
  'strategy' | 'strategyLabel' | 'phase' | 'aborted' | 'resourceVersion'
> {
  /** `status.phase` and `status.message`, which can lag behind the spec. */
  reported: { phase?: string; message?: string };
  revision?: number;
  currentHash?: string;
  stableHash?: string;
  activeHash?: string;
  previewHash?: string;
  available: number;
  steps: StepDefinition[];
  stepIndex?: number;
  /** Canary only. `routed` is the weight that the traffic router was given. */
  weight?: { target: number; max: number; hasRouter: boolean; routed?: number };
  /** The pause that the controller is in. */
  pause?: RolloutPause & { needsPerson: boolean };
  /** Stays set after a promotion, until the controller has seen it. */
  controllerPause: boolean;
  pausedByPerson: boolean;
  promoteFull: boolean;
  runs: ReportedRun[];
}

const REPORTED_RUNS = [
  ['step', 'canary', 'currentStepAnalysisRunStatus'],
  ['background', 'canary', 'currentBackgroundAnalysisRunStatus'],
  ['pre-promotion', 'blueGreen', 'prePromotionAnalysisRunStatus'],
  ['post-promotion', 'blueGreen', 'postPromotionAnalysisRunStatus'],
] as const;

function reportedRuns(status: unknown): ReportedRun[] {
  return REPORTED_RUNS.flatMap(([purpose, ...path]) => {
    const run = valueAt(status, ...path);
    const name = stringAt(run, 'name');
    const phase = stringAt(run, 'status') ?? 'Pending';
    return name
      ? { name, phase, message: messageAt(run, 'message'), purpose }
      : [];
  });
}

function strategyOf(
  strategy: unknown,
): Pick<RolloutState, 'strategy' | 'strategyLabel'> {
  if (isFields(valueAt(strategy, 'blueGreen')))
    return { strategy: 'blue-green', strategyLabel: 'Blue-green' };
  if (isFields(valueAt(strategy, 'canary')))
    return { strategy: 'canary', strategyLabel: 'Canary' };
  const [name] = Object.keys(isFields(strategy) ? strategy : {});
  return {
    strategy: 'other',
    strategyLabel: name?.slice(0, 63) || 'No strategy',
  };
}

function targetWeight(steps: unknown[], index: number, max: number): number {
  if (index >= steps.length) return max;
  const weights = steps
    .slice(0, index + 1)
    .flatMap(step => numberAt(step, 'setWeight') ?? []);
  return weights.at(-1) ?? 0;
}

const INCONCLUSIVE = new Map([
  ['InconclusiveAnalysisRun', 'The analysis was inconclusive'],
  ['InconclusiveExperiment', 'The experiment was inconclusive'],
]);

/** How long the controller stays in a pause, if it leaves it by itself. */
function pauseSeconds(reason: string, step: unknown, blueGreen: unknown) {
  if (reason === 'CanaryPauseStep')
    return durationSeconds(valueAt(step, 'pause', 'duration'));
  const isAutomatic =
    reason === 'BlueGreenPause' &&
    valueAt(blueGreen, 'autoPromotionEnabled') !== false;
  const delay = durationSeconds(numberAt(blueGreen, 'autoPromotionSeconds'));
  return isAutomatic && delay ? delay : undefined;
}

function pauseOf(
  condition: unknown,
  step: unknown,
  blueGreen: unknown,
): NonNullable<RolloutState['pause']> {
  const reason = stringAt(condition, 'reason') ?? 'Paused';
  const since = timeAt(condition, 'startTime');
  const seconds = pauseSeconds(reason, step, blueGreen);
  if (seconds !== undefined) {
    const until =
      since && new Date(Date.parse(since) + seconds * 1000).toISOString();
    return { label: 'Timed pause', since, until, needsPerson: false };
  }
  const label = ['CanaryPauseStep', 'BlueGreenPause'].includes(reason)
    ? 'Waiting for promotion'
    : (INCONCLUSIVE.get(reason) ?? reason.slice(0, 63));
  return { label, since, needsPerson: true };
}

/** @public */
export function rolloutStateOf(raw: unknown): RolloutState {
  const status = valueAt(raw, 'status');
  const strategies = valueAt(raw, 'spec', 'strategy');
  const strategy = strategyOf(strategies);
  const canary =
    strategy.strategy === 'canary' ? valueAt(strategies, 'canary') : undefined;
  const steps = listAt(canary, 'steps');
  const given = numberAt(status, 'currentStepIndex');
  const index = Math.min(Math.max(Math.trunc(given ?? 0), 0), steps.length);
  const limit = numberAt(canary, 'trafficRouting', 'maxTrafficWeight') ?? 0;
  const max = limit > 0 ? limit : 100;
  const aborted = valueAt(status, 'abort') === true;
  const pauses = listAt(status, 'pauseConditions').map(condition =>
    pauseOf(condition, steps[index], valueAt(strategies, 'blueGreen')),
  );
  return {
    ...strategy,
    resourceVersion: stringAt(raw, 'metadata', 'resourceVersion') ?? '',
    phase: rolloutPhase(raw).phase,
    reported: {
      phase: stringAt(status, 'phase'),
      message: messageAt(status, 'message'),
    },
    aborted,
    revision: revisionOf(raw),
    currentHash: stringAt(status, 'currentPodHash'),
    stableHash: stringAt(status, 'stableRS'),
    activeHash: stringAt(status, 'blueGreen', 'activeSelector'),
    previewHash: stringAt(status, 'blueGreen', 'previewSelector'),
    available: numberAt(status, 'availableReplicas') ?? 0,
    steps: steps.map(step => describeStep(step, max)),
    stepIndex: steps.length > 0 && given !== undefined ? index : undefined,
    weight: canary
      ? {
          target: aborted ? 0 : targetWeight(steps, index, max),
          max,
          hasRouter: isFields(valueAt(canary, 'trafficRouting')),
          // A weight of zero is left out of the status.
          routed: isFields(valueAt(status, 'canary', 'weights'))
            ? (numberAt(status, 'canary', 'weights', 'canary', 'weight') ?? 0)
            : undefined,
        }
      : undefined,
    pause: pauses.find(pause => pause.needsPerson) ?? pauses[0],
    controllerPause: valueAt(status, 'controllerPause') === true,
    pausedByPerson: valueAt(raw, 'spec', 'paused') === true,
    promoteFull: valueAt(status, 'promoteFull') === true,
    runs: reportedRuns(status),
  };
}

export function isPromoted({ currentHash, stableHash }: RolloutState): boolean {
  return stableHash !== undefined && stableHash === currentHash;
}

export function hasCurrentStep({ steps, stepIndex }: RolloutState): boolean {
  return (stepIndex ?? 0) < steps.length;
}
