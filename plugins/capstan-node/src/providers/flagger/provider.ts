import type { RolloutProvider } from '../../extensions/providerApi';
import { canaryKind, TARGET_KINDS, type Canary } from './canary';
import { canaryEventKind } from './events';
import { readingOf } from './reading';
import { releaseOf } from './release';
import { runOf } from './run';
import { statusOf } from './status';

/** It has no actions: only a webhook's answer approves or aborts a run, and no patch does. */
export const flaggerProvider: RolloutProvider<Canary> = {
  id: 'flagger',
  title: 'Flagger',
  steeringKind: canaryKind,
  steers: TARGET_KINDS,
  kinds: [canaryEventKind],
  gap: { part: 'checks', title: "Flagger's Events" },
  workloadOf: ({ target }) => target,
  targetOfPrimary: name => /^(.+)-primary$/.exec(name)?.[1],

  status(canary, target, objects) {
    const release = releaseOf(canary, target, objects);
    return statusOf(release, runOf(release));
  },

  read(canary, target, objects) {
    const release = releaseOf(canary, target, objects);
    return readingOf(release, runOf(release));
  },
};
