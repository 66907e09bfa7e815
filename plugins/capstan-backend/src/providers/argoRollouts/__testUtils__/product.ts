import {
  analysisRunKind,
  experimentKind,
  replicaSetKind,
  rolloutKind,
  workloadKinds,
} from '@capstan-gitops/core';
import { ConfigReader } from '@backstage/config';
import { readCapstanConfig } from '@capstan-gitops/backstage-plugin-capstan-node';

export const settings = readCapstanConfig(new ConfigReader({})).workloads;

/** The workload as a provider sees it and, under `rollout`, the provider's own projection. */
export function toWorkload(raw) {
  const { uid, status, declaration } = workloadKinds(settings)
    .find(({ kind }) => kind === 'Rollout')
    .project(raw);
  return { ...declaration, uid, status, rollout: rolloutKind.project(raw) };
}

/** The objects as the mirror holds them. */
export const mirrored = ({ rollout, replicaSets, runs, experiments }) => ({
  workload: toWorkload(rollout),
  replicaSets: replicaSets.map(replicaSetKind.project),
  runs: runs.map(analysisRunKind.project),
  experiments: experiments.map(experimentKind.project),
});
