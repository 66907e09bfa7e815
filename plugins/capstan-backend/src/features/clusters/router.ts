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
import { filterText, pageQuery, parseInput } from '../../http/input';
import type { SharedServices } from '../../services/SharedServices';
import type { ProblemList } from './ProblemList';
import { problemsFor } from './problemsFor';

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
  parts: SharedServices,
  problemList: ProblemList,
): Router {
  const { access, config, mirror } = parts;
  return createRouter()
    .get('/clusters', async (request, response) => {
      await access.require(
        await access.credentialsOf(request),
        capstanClustersReadPermission,
      );
      response.json(describeClusters(mirror, config));
    })
    .get('/problems', async (request, response) => {
      const credentials = await access.credentialsOf(request);
      await access.require(credentials, capstanClustersReadPermission);
      const { cluster, offset, limit } = parseInput(
        problemsQuery,
        request.query,
      );
      const { problems, errors, unconfirmed } = await problemList.list();
      const { visible, restricted } = await problemsFor(
        credentials,
        {
          problems: problems.filter(
            ({ object }) => !cluster || object.cluster === cluster,
          ),
          unconfirmed,
        },
        parts,
      );
      const page: ProblemsResponse = {
        items: visible.slice(offset, offset + limit),
        total: visible.length,
        restricted,
        errors,
      };
      response.json(page);
    });
}
