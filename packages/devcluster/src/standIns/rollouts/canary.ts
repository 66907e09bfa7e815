import { type Canary, hashOf } from './model';
import type { Pass } from './Pass';

const UNIT_SECONDS: Record<string, number> = { h: 3600, m: 60, ms: 0.001 };

function secondsOf(duration: string | number | undefined) {
  if (duration === undefined) return undefined;
  return [...String(duration).matchAll(/([\d.]+)([a-z]*)/g)].reduce(
    (sum, [, amount, unit]) => sum + Number(amount) * (UNIT_SECONDS[unit] ?? 1),
    0,
  );
}

function route({ status }: Pass, { trafficRouting }: Canary, weight: number) {
  if (!trafficRouting) return;
  const max = trafficRouting.maxTrafficWeight ?? 100;
  status.canary.weights = {
    canary: { weight },
    stable: { weight: max - weight },
  };
}

/** Scales both sides for the present step, and says whether they have got there. */
function shiftWeight(pass: Pass, canary: Canary) {
  const { steps = [], trafficRouting } = canary;
  const { status, hash, desired } = pass;
  const max = trafficRouting?.maxTrafficWeight ?? 100;
  const index = status.currentStepIndex ?? 0;
  const weights = steps.slice(0, index + 1).flatMap(it => it.setWeight ?? []);
  const asked = index < steps.length ? (weights.at(-1) ?? 0) : max;
  const weight = status.abort ? 0 : asked;

  const pods = Math.ceil((desired * weight) / max);
  const isUp = pass.available(hash) >= pods;
  const rest = Math.max(desired - pods, Math.min(desired, max - weight, 1));
  // Stable pods make way only for canary pods that are there, and never behind a router.
  const stablePods = trafficRouting
    ? desired
    : Math.max(rest, desired - pass.available(hash));
  const kept = status.abort && trafficRouting ? pass.abortedPods(canary) : pods;
  pass.scale.set(hash, kept).set(status.stableRS ?? hash, stablePods);
  if (pass.isHalted) {
    for (const set of pass.observed.replicaSets)
      pass.scale.set(hashOf(set), set.spec.replicas);
  }
  if (pass.available(hash) === 0) route(pass, canary, 0);
  else if (isUp && !status.promoteFull) route(pass, canary, weight);
  return isUp && pass.available(status.stableRS) === stablePods;
}

/** Steps other than weights, pauses and analyses are passed over. */
function isStepDone(pass: Pass, canary: Canary, index: number): boolean {
  const { pause, analysis } = canary.steps?.[index] ?? {};
  if (pause) return pass.pause('CanaryPauseStep', secondsOf(pause.duration));
  if (!analysis) return true;
  const reported = pass.status.canary;
  reported.currentStepAnalysisRunStatus = pass.analyse(
    analysis,
    reported.currentStepAnalysisRunStatus,
    String(index),
    { 'rollout-type': 'Step', 'step-index': String(index) },
  );
  return reported.currentStepAnalysisRunStatus.status === 'Successful';
}

/** Takes a canary one step further, if it may go. */
export function advanceCanary(pass: Pass, canary: Canary): void {
  const { status, hash, desired } = pass;
  const count = canary.steps?.length ?? 0;
  const isPromoted = status.stableRS === hash;
  const index =
    isPromoted || status.promoteFull ? count : (status.currentStepIndex ?? 0);
  status.currentStepIndex = index;
  if (!canary.steps?.[index]?.analysis)
    delete status.canary.currentStepAnalysisRunStatus;
  if (isPromoted) {
    pass.scale.set(hash, desired);
    route(pass, canary, 0);
    return;
  }

  const isSettled = shiftWeight(pass, canary);
  if (status.abort) return;
  if (index >= count) {
    if (pass.available(hash) >= desired) status.stableRS = hash;
    return;
  }
  if (pass.isHalted) return;
  const waitsForPods = canary.steps?.[index].setWeight !== undefined;
  if ((isSettled || !waitsForPods) && isStepDone(pass, canary, index)) {
    status.currentStepIndex = index + 1;
    pass.unpause();
  }
}
