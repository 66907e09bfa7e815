import type {
  RolloutAction,
  RolloutDetails,
} from '@capstan-gitops/backstage-plugin-capstan-common';

interface ActionWords {
  label: string;
  /** What will happen, for the confirmation. */
  effect(rollout: RolloutDetails): string;
  /** The cluster has taken the request; its controller acts next. */
  accepted: string;
  /** The usual way forward. */
  primary?: boolean;
  risky?: boolean;
}

function promotionEffect(rollout: RolloutDetails): string {
  const { strategy, steps, stepIndex = 0, pause } = rollout;
  if (strategy === 'blue-green')
    return 'The preview becomes active, and receives all live traffic.';
  const [current, next] = steps.slice(stepIndex);
  if (!current) return 'The rollout goes on from its pause.';
  if (current.type !== 'analysis' && pause?.label.includes('analysis'))
    return 'The rollout goes on, and its background analysis starts anew.';
  const leaving =
    current.type === 'pause'
      ? 'The pause ends'
      : `The step “${current.label}” is not waited for`;
  return next
    ? `${leaving}, and the rollout goes on with “${next.label}”.`
    : `${leaving}. It is the last step, so the canary becomes stable.`;
}

export const ACTION_WORDS: Record<RolloutAction, ActionWords> = {
  promote: {
    label: 'Promote',
    effect: promotionEffect,
    accepted: 'Promotion requested',
    primary: true,
  },
  'promote-full': {
    label: 'Promote fully',
    effect: () =>
      'All remaining steps, pauses and analysis are skipped, and the new revision receives all traffic.',
    accepted: 'Full promotion requested',
    risky: true,
  },
  abort: {
    label: 'Abort',
    effect: ({ pause }) =>
      `${pause ? 'The pause ends, and all' : 'All'} traffic returns to the stable revision. The rollout stays degraded until it is retried or a new version is deployed.`,
    accepted: 'Abort requested',
    risky: true,
  },
  retry: {
    label: 'Retry',
    effect: () => 'The aborted revision is rolled out again, from the start.',
    accepted: 'Retry requested',
    primary: true,
  },
  pause: {
    label: 'Pause',
    effect: () => 'The rollout stays where it is until someone resumes it.',
    accepted: 'Pause requested',
  },
  resume: {
    label: 'Resume',
    effect: ({ aborted }) =>
      `The pause that a person set ends. ${aborted ? 'The abort then finishes.' : 'A pause among the steps still holds.'}`,
    accepted: 'Resumption requested',
    primary: true,
  },
  restart: {
    label: 'Restart',
    effect: () => 'Its pods are replaced in turn. Their images stay the same.',
    accepted: 'Restart requested',
  },
};
