import { observeMirror } from '@capstan-gitops/backstage-plugin-capstan-node';
import type { SharedServices } from '../../services/SharedServices';
import { observeProblems } from './observeProblems';
import { ProblemList } from './ProblemList';
import { clustersRouter } from './router';

/** Wires the Clusters page, with the metrics of sources and problems. */
export function startClusters(services: SharedServices): void {
  const { auth, catalog, metrics, mirror, workloads } = services;
  const problems = new ProblemList(workloads, catalog, auth, mirror);
  observeMirror(mirror, metrics);
  observeProblems(problems, mirror, metrics);
  services.httpRouter.use(clustersRouter(services, problems));
}
