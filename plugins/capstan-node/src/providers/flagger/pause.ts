import type { RolloutPause } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Canary, GateType } from './canary';
import type { Release } from './release';
import type { Run } from './run';

const PURPOSES: Record<GateType, string> = {
  'confirm-rollout': 'to start',
  'confirm-traffic-increase': 'to go on',
  'confirm-promotion': 'to promote',
};

/** Such as "approval to promote (release-manager)". */
export function approvalOf({ gates }: Canary, type: GateType): string {
  const names = gates[type].join(', ');
  return `approval ${PURPOSES[type]}${names && ` (${names})`}`;
}

/** Whether a blue-green run is in the extra iteration that follows its gate. */
export const hasSwitched = ({ plan, iterations }: Canary) =>
  plan.strategy === 'blue-green' && iterations > plan.iterations;

/** This gate leaves no trace in the status. */
export const hasTrafficGate = ({ canary, stage }: Release) =>
  stage === 'analysing' &&
  canary.plan.strategy === 'canary' &&
  canary.gates['confirm-traffic-increase'].length > 0;

function gateOf(release: Release, run: Run): GateType | undefined {
  const { canary, stage } = release;
  if (stage === 'terminating') return undefined;
  if (canary.phase === 'Waiting') return 'confirm-rollout';
  if (canary.phase === 'WaitingPromotion')
    return hasSwitched(canary) ? undefined : 'confirm-promotion';
  return hasTrafficGate(release) && run.awaitsTrafficGate
    ? 'confirm-traffic-increase'
    : undefined;
}

/** With no Event to go by, as just after a restart, a wait must not be taken for ended. */
export const mayBeAtGate = (release: Release, run: Run) =>
  hasTrafficGate(release) && run.awaitsTrafficGate === undefined;

export function pauseOf(release: Release, run: Run): RolloutPause | undefined {
  const { canary, stage } = release;
  if (canary.isSuspended && stage !== 'terminating')
    return {
      label: 'Suspended',
      detail: `Flagger leaves the pods and the traffic as they are, and starts no release, until spec.suspend is taken off the Canary ${canary.name}.`,
    };
  const gate = gateOf(release, run);
  if (!gate) return undefined;
  const subject = canary.gates[gate].length > 1 ? 'webhooks' : 'webhook';
  return {
    label: `Waiting for ${approvalOf(canary, gate)}`,
    detail: `Flagger asks the Canary's ${gate} ${subject} at every interval, and goes on when the answer is a success. Open the gate in the service that answers: Flagger takes no approval through Kubernetes.`,
    since:
      gate === 'confirm-traffic-increase' ? canary.movedAt : canary.enteredAt,
  };
}
