import {
  capstanClustersReadPermission,
  type ClustersResponse,
  type ProblemsResponse,
  type ProblemType,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  clusterNamesIn,
  observeMirror,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { groupProblems, objectKey } from '@capstan-gitops/core';
import {
  booleanFilter,
  filterText,
  pageQuery,
  parseInput,
} from '../../http/input';
import { jsonRouter } from '../../http/jsonRouter';
import type { SharedServices } from '../../services/SharedServices';
import { ProblemList, problemsFor } from './ProblemList';

const problemsQuery = pageQuery.extend({
  cluster: filterText,
  grouped: booleanFilter,
});

function describeClusters({
  config,
  mirror,
}: SharedServices): ClustersResponse {
  const sources = Map.groupBy(mirror.sources(), source => source.cluster);
  const clusters = mirror.clusters().map(cluster => ({
    ...cluster,
    environment: config.workloads.clusterEnvironments.get(cluster.name),
    sources: sources.get(cluster.name) ?? [],
  }));
  const known = [...config.retiredClusters, ...clusters.map(it => it.name)];
  const unmatched = clusterNamesIn(config)
    .filter(({ name }) => !known.includes(name))
    .map(
      ({ key, name }) =>
        `${key} names "${name}", but no cluster of that name is supplied.`,
    );
  return { clusters, errors: [...mirror.supplierErrors(), ...unmatched] };
}

const REJECTIONS: ProblemType[] = ['rejected', 'claim-refused', 'catalog-url'];

function observeProblems(
  list: ProblemList,
  { metrics, mirror }: SharedServices,
) {
  metrics
    .createObservableGauge('capstan.workloads.rejected_objects', {
      description:
        'Objects whose annotations, claim or catalog-info file are refused',
    })
    .addCallback(async result => {
      const { problems, errors } = await list.list();
      // A count that lacks the catalog's part would read as a recovery.
      if (errors.length > 0) return;
      const rejected = Map.groupBy(
        problems.filter(({ type }) => REJECTIONS.includes(type)),
        ({ object }) => object.cluster,
      );
      for (const { name: cluster } of mirror.clusters()) {
        const keys = rejected.get(cluster)?.map(it => objectKey(it.object));
        result.observe(new Set(keys).size, { cluster });
      }
    });
}

/** Wires the Clusters page, with the metrics of sources and problems. */
export function startClusters(services: SharedServices): void {
  const { access, metrics, mirror } = services;
  const list = new ProblemList(services);
  observeMirror(mirror, metrics);
  observeProblems(list, services);
  const router = jsonRouter(access, {
    '/clusters': async ({ credentials }) => {
      await access.require(credentials, capstanClustersReadPermission);
      return describeClusters(services);
    },
    '/problems': async ({ credentials, query }): Promise<ProblemsResponse> => {
      await access.require(credentials, capstanClustersReadPermission);
      const {
        cluster,
        grouped = true,
        offset,
        limit,
      } = parseInput(problemsQuery, query);
      const { problems, errors, unconfirmed } = await list.list();
      const { visible, restricted } = await problemsFor(
        credentials,
        problems.filter(({ object }) => !cluster || object.cluster === cluster),
        unconfirmed,
        services,
      );
      // Grouped last, so that a count says nothing of other teams.
      const all = grouped ? groupProblems(visible) : visible;
      const items = all.slice(offset, offset + limit);
      return { items, total: all.length, restricted, errors };
    },
  });
  services.httpRouter.use(router);
}
