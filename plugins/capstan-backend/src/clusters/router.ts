import {
  capstanClustersReadPermission,
  type ClustersResponse,
  type ProblemsResponse,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  CapstanConfig,
  MirrorService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import type { Router } from 'express';
import createRouter from 'express-promise-router';
import type { Access } from '../http/Access';
import { filterText, pageQuery, parseInput } from '../http/input';
import type { ProblemList } from './ProblemList';

const problemsQuery = pageQuery.extend({ cluster: filterText });

function describeClusters(
  mirror: MirrorService,
  config: CapstanConfig,
): ClustersResponse {
  const sources = Map.groupBy(mirror.sources(), source => source.cluster);
  const clusters = mirror.clusters().map(cluster => ({
    ...cluster,
    environment: config.workloads.clusterEnvironments.get(cluster.name),
    sources: sources.get(cluster.name) ?? [],
  }));
  const unmatched = config.clusters
    .filter(
      ({ name }) =>
        !config.retiredClusters.includes(name) &&
        !clusters.some(cluster => cluster.name === name),
    )
    .map(
      ({ name }) =>
        `capstan.clusters names "${name}", but no cluster of that name is supplied.`,
    );
  return { clusters, errors: [...mirror.supplierErrors(), ...unmatched] };
}

export function clustersRouter(
  access: Access,
  mirror: MirrorService,
  config: CapstanConfig,
  problemList: ProblemList,
): Router {
  return createRouter()
    .get('/clusters', async (request, response) => {
      await access.require(
        await access.credentialsOf(request),
        capstanClustersReadPermission,
      );
      response.json(describeClusters(mirror, config));
    })
    .get('/problems', async (request, response) => {
      await access.require(
        await access.credentialsOf(request),
        capstanClustersReadPermission,
      );
      const { cluster, offset, limit } = parseInput(
        problemsQuery,
        request.query,
      );
      const { problems, errors } = await problemList.list();
      const matching = problems.filter(
        ({ object }) => !cluster || object.cluster === cluster,
      );
      const page: ProblemsResponse = {
        items: matching.slice(offset, offset + limit),
        total: matching.length,
        errors,
      };
      response.json(page);
    });
}
