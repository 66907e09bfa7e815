import {
  analysisRunKind,
  experimentKind,
  replicaSetKind,
  workloadKinds,
} from '@capstan-gitops/core';
import { configOf } from '../../__testUtils__/standIns';

export const settings = configOf().workloads;

export const toWorkload = raw =>
  workloadKinds(settings)
    .find(({ kind }) => kind === 'Rollout')
    .project(raw);

/** The objects as the mirror holds them. */
export const mirrored = ({ rollout, replicaSets, runs, experiments }) => ({
  workload: toWorkload(rollout),
  replicaSets: replicaSets.map(replicaSetKind.project),
  runs: runs.map(analysisRunKind.project),
  experiments: experiments.map(experimentKind.project),
});
