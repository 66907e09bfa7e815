import { decideAsRolloutStandIn } from '@capstan-gitops/devcluster';
import { hashOf, isStuck } from './outcomes';

const revisionOf = ({ metadata }) =>
  Number(metadata.annotations['rollout.argoproj.io/revision']);

/** One look of the stand-in, in a cluster where pods and verdicts take no time. */
function look(objects, now) {
  const { rollout, replicaSets, runs } = objects;
  const pass = decideAsRolloutStandIn({
    ...objects,
    hash: rollout.status.currentPodHash,
    revision: revisionOf(rollout),
    now,
  });
  rollout.status = JSON.parse(JSON.stringify(pass.status));
  for (const set of replicaSets) {
    const replicas = pass.scale.get(hashOf(set)) ?? 0;
    const isNewest = hashOf(set) === pass.hash;
    set.spec.replicas = replicas;
    set.status = { replicas, availableReplicas: isStuck(set) ? 0 : replicas };
    set.metadata.annotations['scale-down-deadline'] = isNewest
      ? pass.scaleDownAt
      : undefined;
  }
  for (const run of pass.runs.filter(it => !runs.includes(it))) {
    const [{ name }] = run.spec.metrics;
    const phase = name[0].toUpperCase() + name.slice(1);
    runs.push({ ...run, status: { phase } });
  }
}

/** The recorded objects after the stand-in has had its say on each patch. */
export function simulate(recorded, patches) {
  const objects = structuredClone(recorded);
  const { rollout } = objects;
  const now = Date.parse(rollout.metadata.creationTimestamp) + 300_000;
  for (const patch of [{}, ...patches]) {
    Object.assign(rollout.spec, patch.spec);
    const blueGreen = {
      ...rollout.status.blueGreen,
      ...patch.status?.blueGreen,
    };
    Object.assign(rollout.status, patch.status, { blueGreen });
    // The record is of what came after the pods were replaced.
    rollout.status.restartedAt = rollout.spec.restartAt;
    for (let round = 0; round < 20; round++) look(objects, now);
  }
  return objects;
}
