import type { RolloutStatus } from '../../extensions/providerApi';
import { approvalOf, hasTrafficGate, mayBeAtGate, pauseOf } from './pause';
import { isPrimaryEdited, type Release } from './release';
import type { Run } from './run';
import { progressOf, weightOf } from './steps';

type Verdict = Pick<RolloutStatus, 'health' | 'message'>;

const sentences = (...parts: (string | false | undefined)[]) =>
  parts.filter(Boolean).join('. ');

function failureOf({ canary }: Release, { verdict, failures }: Run): string {
  if (!canary.promotedHash)
    return 'Flagger could not set up the primary, whose pods did not become ready in time';
  const last = failures.at(0);
  if (!verdict && !last)
    return "Rolled back. Only Flagger's Events or its log say why, and no such Event is at hand";
  return sentences(
    verdict ? `Rolled back ${verdict}` : 'Rolled back',
    last && `Last failed check: ${last.message}`,
  );
}

function analysisOf(release: Release): string {
  const { canary, target } = release;
  const { plan, failedChecks, threshold } = canary;
  if (target.status.health !== 'healthy')
    return sentences("Waiting for the canary's pods", target.status.message);
  if (plan.strategy === 'canary' && plan.weights.length === 0)
    return 'The analysis cannot advance without stepWeight, stepWeights or iterations';
  const { steps, stepIndex = 0 } = progressOf(release);
  const weight = weightOf(release);
  return sentences(
    plan.strategy === 'canary' && weight > 0
      ? `The canary has ${weight}% of the traffic`
      : steps[stepIndex].label,
    failedChecks > 0 &&
      `Failed checks: ${failedChecks}, with a rollback at ${threshold}`,
    // Without its Event, a wait at this gate looks like any other interval.
    hasTrafficGate(release) &&
      `Each step needs ${approvalOf(canary, 'confirm-traffic-increase')}`,
  );
}

function verdictOnStage(release: Release, run: Run): Verdict {
  const { canary, stage, server, target } = release;
  const progressing = (message: string): Verdict => ({
    health: 'progressing',
    message: sentences(message, run.error && `Flagger reports: ${run.error}`),
  });
  switch (stage) {
    case 'settled':
      return {
        health: 'healthy',
        message: isPrimaryEdited(release)
          ? 'The primary was changed outside Flagger, and runs other images than its target until the next release'
          : undefined,
      };
    case 'reverted':
      return {
        health: 'healthy',
        message: 'The last release failed, and has been reverted',
      };
    case 'initializing':
      return progressing(
        canary.phase
          ? 'Flagger is setting up the primary'
          : 'Flagger has not taken up the Canary yet',
      );
    case 'pending':
      return progressing('Waiting for Flagger to start on the new revision');
    case 'analysing':
      return progressing(analysisOf(release));
    case 'promoting':
      return progressing('Promoting: the primary is being updated');
    case 'finalising':
      return progressing('Promoted: the canary is being scaled down');
    case 'terminating':
      return progressing('The Canary is being deleted');
    case 'failed':
      return { health: 'degraded', message: failureOf(release, run) };
    case 'outdated':
      return {
        health: 'degraded',
        message:
          'The last release failed, and Flagger has not taken up the change since. It tries once, at its next interval, and needs the primary to be ready. If this stays, mend the primary and change the pod template again',
      };
    case 'stranded':
      return {
        health: 'degraded',
        message: sentences(
          "Promotion failed, as the primary's new pods did not become ready in time",
          server === target && 'The canary has all the traffic',
        ),
      };
    default:
      return {
        health: 'unknown',
        message: `Flagger's phase ${canary.phase} is not known`,
      };
  }
}

function endOf({ canary, stage }: Release): string | undefined {
  if (stage === 'reverted') return canary.movedAt;
  const isOver = ['Initialized', 'Succeeded', 'Failed'].some(
    it => it === canary.phase,
  );
  return isOver ? canary.enteredAt : undefined;
}

function verdictOf(release: Release, run: Run): RolloutStatus {
  const { canary, server, target } = release;
  const verdict = verdictOnStage(release, run);
  const missing =
    !server &&
    `The Canary owns no ${target.kind} ${target.name}-primary, which should serve the traffic`;
  if (verdict.health === 'degraded')
    return { ...verdict, message: sentences(verdict.message, missing) };
  // When a Canary is deleted, its primary can be seen to go first.
  if (missing) return { health: 'unknown', message: missing };

  const pause = pauseOf(release, run);
  if (!pause) return verdict;
  const { stepIndex: step } = progressOf(release);
  return {
    health: 'paused',
    message: pause.label,
    waiting: canary.isSuspended ? undefined : { step, reason: pause.label },
  };
}

export function statusOf(release: Release, run: Run): RolloutStatus {
  const { canary, target } = release;
  const verdict = verdictOf(release, run);
  const conflict =
    target.rivals &&
    `The Canaries ${[canary.name, ...target.rivals].join(', ')} all release this ${target.kind}, and undo each other's work. Only ${canary.name} is shown`;
  return {
    ...verdict,
    ...(conflict && {
      health: verdict.health === 'healthy' ? 'unknown' : verdict.health,
      message: sentences(verdict.message, conflict),
    }),
    revision: canary.appliedHash,
    isUnsettled: mayBeAtGate(release, run) || undefined,
    finishedAt: endOf(release),
  };
}
