import { advanceBlueGreen } from './blueGreen';
import { advanceCanary } from './canary';
import { hashOf } from './model';
import { type Observed, Pass } from './Pass';

function backToStart(pass: Pass) {
  const { status } = pass;
  pass.unpause();
  delete status.currentStepIndex;
  delete status.canary.currentStepAnalysisRunStatus;
  delete status.blueGreen.prePromotionAnalysisRunStatus;
  delete status.blueGreen.postPromotionAnalysisRunStatus;
}

/** Takes up a new template, and the flags that the actions set. */
function obey(pass: Pass) {
  const { status, hash } = pass;
  if (status.currentPodHash !== hash) {
    backToStart(pass);
    status.currentPodHash = hash;
    delete status.abort;
    delete status.promoteFull;
  }
  if (status.promoteFull || status.stableRS === hash) {
    pass.unpause();
    delete status.abort;
  }
  if (status.stableRS === hash) delete status.promoteFull;
  if (status.abort) {
    if (!status.abortedAt) pass.abort();
    backToStart(pass);
  } else {
    delete status.abort;
    delete status.abortedAt;
  }
}

function countPods({ status, observed, hash }: Pass) {
  const sum = (field: 'replicas' | 'availableReplicas', only?: string) =>
    observed.replicaSets
      .filter(set => !only || hashOf(set) === only)
      .reduce((total, set) => total + (set.status?.[field] ?? 0), 0);
  status.replicas = sum('replicas');
  status.updatedReplicas = sum('replicas', hash);
  status.availableReplicas = sum(
    'availableReplicas',
    status.blueGreen.activeSelector,
  );
  status.readyReplicas = status.availableReplicas;
}

function phaseOf(pass: Pass): [phase: string, message?: string] {
  const { status, hash, desired } = pass;
  const { spec } = pass.observed.rollout;
  const { replicas = 0, updatedReplicas = 0, pauseConditions } = status;
  if (status.abort) return ['Degraded', status.message];
  if (spec.paused) return ['Paused', 'manually paused'];
  if (pauseConditions?.length) return ['Paused', pauseConditions[0].reason];
  const isBlueGreen = Boolean(spec.strategy?.blueGreen);
  const unfinished = Object.entries({
    'rollout is restarting':
      spec.restartAt && spec.restartAt !== status.restartedAt,
    'more replicas need to be updated': updatedReplicas < desired,
    'updated replicas are still becoming available':
      pass.available(hash) < updatedReplicas,
    'active service cutover pending':
      isBlueGreen && status.blueGreen.activeSelector !== hash,
    'waiting for analysis to complete': isBlueGreen && status.stableRS !== hash,
    'waiting for all steps to complete': status.stableRS !== hash,
    'old replicas are pending termination': replicas > updatedReplicas,
  }).find(([, holds]) => holds);
  return unfinished ? ['Progressing', unfinished[0]] : ['Healthy'];
}

/** The next status of a Rollout, and what its ReplicaSets and runs should be. */
export function decide(observed: Observed): Pass {
  const pass = new Pass(observed);
  const { status } = pass;
  const { spec, metadata } = observed.rollout;
  // The newest earlier revision is stable. Without one, the first skips all steps.
  status.stableRS ??=
    observed.replicaSets.map(hashOf).findLast(it => it !== pass.hash) ??
    pass.hash;
  obey(pass);
  if (spec.strategy?.blueGreen) advanceBlueGreen(pass, spec.strategy.blueGreen);
  else advanceCanary(pass, spec.strategy?.canary ?? {});
  // An ended pause that could not be acted on is forgotten, and entered again.
  if (!status.pauseConditions?.length) pass.unpause();
  countPods(pass);
  [status.phase, status.message] = phaseOf(pass);
  status.observedGeneration = String(metadata.generation);
  return pass;
}
