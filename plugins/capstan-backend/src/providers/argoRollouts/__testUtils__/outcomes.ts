export const hashOf = ({ metadata }) =>
  metadata.labels['rollouts-pod-template-hash'];

export const availableIn = set => set?.status?.availableReplicas ?? 0;

/** Whether the pods of a Rollout or ReplicaSet never become available. */
export const isStuck = ({ spec }) =>
  spec.minReadySeconds > 0 ||
  spec.template.spec.containers[0].image.endsWith('broken');

function trafficOf({ rollout: { spec, status }, replicaSets }) {
  const { currentPodHash, stableRS, blueGreen, canary } = status;
  if (spec.strategy.blueGreen)
    return blueGreen.activeSelector === currentPodHash ? 100 : 0;
  if (stableRS === currentPodHash) return 100;
  if (spec.strategy.canary.trafficRouting)
    return canary.weights?.canary.weight ?? 0;
  const all = replicaSets.reduce((sum, set) => sum + availableIn(set), 0);
  const newest = replicaSets.find(set => hashOf(set) === currentPodHash);
  return Math.round((100 * availableIn(newest)) / all);
}

/** What has become of a release. `traffic` is the newest revision's share. */
export function outcomeOf(objects) {
  const { spec, status } = objects.rollout;
  const flags = Object.entries({
    aborted: status.abort,
    paused: spec.paused,
    'promoting-fully': status.promoteFull,
    promoted: status.stableRS === status.currentPodHash,
  }).flatMap(([flag, isSet]) => (isSet ? [flag] : []));
  return JSON.parse(
    JSON.stringify({
      // The controller wavers between Paused and Degraded when both apply.
      phase: status.abort && spec.paused ? undefined : status.phase,
      step: status.currentStepIndex,
      pause: status.pauseConditions?.[0].reason,
      traffic: trafficOf(objects),
      flags: flags.join(' ') || undefined,
    }),
  );
}

const has = (outcome, flag) =>
  Boolean(outcome.flags?.split(' ').includes(flag));

/** What each button says, of the objects before it and after it. */
const PROMISES = {
  promote: (before, after, { isRerun }) =>
    !has(after, 'paused') &&
    (before.step === undefined
      ? after.traffic === 100
      : after.step > before.step || isRerun),
  'promote-full': (_, after, { lacksPods }) =>
    !has(after, 'paused') &&
    !has(after, 'aborted') &&
    !after.pause &&
    (lacksPods
      ? has(after, 'promoting-fully') || has(after, 'promoted')
      : has(after, 'promoted') && after.traffic === 100),
  abort: (_, after) =>
    after.flags === 'aborted' &&
    after.phase === 'Degraded' &&
    after.traffic === 0,
  // None of the samples may become stable without a person or a timer.
  retry: (_, after, { isRerun }) =>
    after.traffic < 100 && (after.flags === undefined || isRerun),
  pause: (before, after) =>
    has(after, 'paused') &&
    after.step === before.step &&
    after.traffic === before.traffic,
  resume: (before, after) =>
    !has(after, 'paused') &&
    (has(before, 'aborted') ? after.traffic === 0 : true) &&
    (before.pause ? after.pause === before.pause : true),
  restart: (before, after, { isRestarted }) =>
    isRestarted && after.traffic === before.traffic,
};

export function keepsPromise(action, before, after): boolean {
  const { spec, status } = after.rollout;
  const pods = objects => objects.pods.map(pod => pod.metadata.uid);
  const ownRuns = ({ runs }) =>
    runs.filter(run => run.metadata.ownerReferences[0].kind === 'Rollout');
  return PROMISES[action](outcomeOf(before), outcomeOf(after), {
    isRerun: ownRuns(after).length > ownRuns(before).length,
    lacksPods: isStuck(after.rollout),
    isRestarted:
      status.restartedAt === spec.restartAt &&
      !pods(after).some(uid => pods(before).includes(uid)),
  });
}
