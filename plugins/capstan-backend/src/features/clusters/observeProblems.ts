import type { MetricsService } from '@backstage/backend-plugin-api/alpha';
import type { ProblemType } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { MirrorService } from '@capstan-gitops/backstage-plugin-capstan-node';
import { objectKey } from '@capstan-gitops/core';
import type { ProblemList } from './ProblemList';

const REJECTIONS: ProblemType[] = ['rejected', 'claim-refused', 'catalog-url'];

export function observeProblems(
  list: ProblemList,
  mirror: MirrorService,
  metrics: MetricsService,
): void {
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
