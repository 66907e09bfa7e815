import type {
  RolloutProgress,
  RolloutStep,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Canary, GateType } from './canary';
import { approvalOf, hasSwitched } from './pause';
import { ALL_TRAFFIC } from './plan';
import type { Release } from './release';

type Step = Omit<RolloutStep, 'state'> & {
  /** Whether a run that is being analysed has come this far. */
  isReached: boolean;
};

/** The share of the traffic that the target's pods get, when a weight decides it. */
export function weightOf({ canary, stage }: Release): number {
  const { plan, phase, weight } = canary;
  if (stage === 'stranded') return ALL_TRAFFIC;
  if (stage !== 'analysing' && stage !== 'promoting') return 0;
  // At the promotion gate Flagger reports 0, and leaves the traffic where it is.
  const isPastSteps = phase !== 'Progressing' && plan.strategy === 'canary';
  const last = isPastSteps ? plan.weights.at(-1) : undefined;
  return Math.min(weight || (last ?? 0), ALL_TRAFFIC);
}

/** Whether users get answers from the target's pods. They get none to mirrored requests. */
export function targetServes(release: Release): boolean {
  const { canary, stage, server, target } = release;
  if (server === target) return true;
  if (!canary.hasRouter || (stage !== 'analysing' && stage !== 'promoting'))
    return false;
  switch (canary.plan.strategy) {
    case 'a-b':
      return canary.iterations > 0 || canary.phase !== 'Progressing';
    case 'blue-green':
      return stage === 'promoting' || hasSwitched(canary);
    default:
      return weightOf(release) > 0;
  }
}

function gateStep(canary: Canary, type: GateType, isReached: boolean): Step[] {
  const label = `Wait for ${approvalOf(canary, type)}`;
  return canary.gates[type].length > 0
    ? [{ type: 'pause', label, isReached }]
    : [];
}

function analysisSteps({ canary, stage }: Release): Step[] {
  const { plan, phase, weight } = canary;
  if (plan.strategy === 'skipped') return [];
  const isAtGate = phase === 'WaitingPromotion';
  const gate = gateStep(canary, 'confirm-promotion', isAtGate);
  if (plan.strategy === 'canary') {
    const steps = plan.weights.map((it): Step => ({
      type: 'weight',
      label: `Set weight to ${it}%`,
      isReached: isAtGate || weight >= it,
    }));
    return [...steps, ...gate];
  }

  const done = Math.min(canary.iterations, plan.iterations);
  const isCounting = stage === 'analysing' && !isAtGate && done > 0;
  const count = isCounting
    ? `iteration ${done} of ${plan.iterations}`
    : `${plan.iterations} ${plan.iterations === 1 ? 'iteration' : 'iterations'}`;
  const blueGreen = plan.mirrors ? 'mirrored traffic' : 'no traffic';
  const traffic = plan.strategy === 'a-b' ? 'matching requests' : blueGreen;
  const test: Step = {
    type: 'analysis',
    label: `Check with ${traffic}: ${count}`,
    isReached: isAtGate || done > 0,
  };
  if (plan.strategy === 'a-b' || !canary.hasRouter) return [test, ...gate];
  const label = 'Switch all traffic to the canary';
  const isReached = hasSwitched(canary);
  return [test, ...gate, { type: 'weight', label, isReached }];
}

function stepsOf(release: Release): Step[] {
  const { canary } = release;
  const { plan } = canary;
  // The status does not say whether this mirroring has begun.
  const mirrors = plan.strategy === 'canary' && plan.mirrors;
  const start = `Start the canary${mirrors ? ', and mirror traffic to it' : ''}`;
  return [
    ...gateStep(canary, 'confirm-rollout', true),
    { type: 'other', label: start, isReached: true },
    ...analysisSteps(release),
    { type: 'other', label: 'Promote to the primary', isReached: false },
  ];
}

function indexOf({ canary, stage }: Release, steps: Step[]) {
  switch (stage) {
    case 'settled':
    case 'reverted':
      return steps.length;
    case 'pending':
      return canary.phase === 'Waiting' ? 0 : undefined;
    case 'analysing':
      return steps.findLastIndex(it => it.isReached);
    case 'promoting':
    case 'finalising':
      return steps.length - 1;
    default:
      return undefined;
  }
}

export function progressOf(
  release: Release,
): Pick<RolloutProgress, 'steps' | 'stepIndex'> {
  const steps = stepsOf(release);
  const stepIndex = indexOf(release, steps);
  const stateAt = (index: number) => {
    if (stepIndex === undefined || index > stepIndex) return 'pending';
    return index < stepIndex ? 'done' : 'current';
  };
  return {
    steps: steps.map(({ type, label }, index) => ({
      type,
      label,
      state: stateAt(index),
    })),
    stepIndex: stepIndex ?? 0,
  };
}
