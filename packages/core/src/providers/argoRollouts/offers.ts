import type {
  ActionOffer,
  RolloutAction,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { pauseOf } from './details';
import type { RolloutState } from './state';

interface ActionWords extends Omit<ActionOffer, 'name' | 'effect'> {
  effect(rollout: RolloutState): string;
}

function promotionEffect(rollout: RolloutState): string {
  const { strategy, steps, stepIndex = 0 } = rollout;
  if (strategy === 'blue-green')
    return 'The preview becomes active, and receives all live traffic.';
  const [current, next] = steps.slice(stepIndex);
  if (!current) return 'The rollout goes on from its pause.';
  if (
    current.type !== 'analysis' &&
    pauseOf(rollout)?.label.includes('analysis')
  )
    return 'The rollout goes on, and its background analysis starts anew.';
  const leaving =
    current.type === 'pause'
      ? 'The pause ends'
      : `The step “${current.label}” is not waited for`;
  return next
    ? `${leaving}, and the rollout goes on with “${next.label}”.`
    : `${leaving}. It is the last step, so the canary becomes stable.`;
}

const ACTION_WORDS: Record<RolloutAction, ActionWords> = {
  promote: {
    label: 'Promote',
    effect: promotionEffect,
    accepted: 'Promotion requested',
    tone: 'primary',
  },
  'promote-full': {
    label: 'Promote fully',
    effect: () =>
      'All remaining steps, pauses and analysis are skipped, and the new revision receives all traffic.',
    accepted: 'Full promotion requested',
    tone: 'danger',
  },
  abort: {
    label: 'Abort',
    effect: rollout =>
      `${pauseOf(rollout) ? 'The pause ends, and all' : 'All'} traffic returns to the stable revision. The rollout stays degraded until it is retried or a new version is deployed.`,
    accepted: 'Abort requested',
    tone: 'danger',
  },
  retry: {
    label: 'Retry',
    effect: () => 'The aborted revision is rolled out again, from the start.',
    accepted: 'Retry requested',
    tone: 'primary',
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
    tone: 'primary',
  },
  restart: {
    label: 'Restart',
    effect: () => 'Its pods are replaced in turn. Their images stay the same.',
    accepted: 'Restart requested',
  },
};

export function offerOf(
  name: RolloutAction,
  rollout: RolloutState,
): ActionOffer<RolloutAction> {
  const { effect, tone, ...words } = ACTION_WORDS[name];
  // Skipping a step that is still at work is not the usual way forward.
  const skips = name === 'promote' && !pauseOf(rollout)?.since;
  return {
    name,
    ...words,
    effect: effect(rollout),
    tone: skips ? undefined : tone,
  };
}
