import type { Problem } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  identityOf,
  type KindSpec,
  type KubeObject,
  listAt,
  stringMapAt,
} from '../kubernetes';
import { AnnotationReader } from './annotations/AnnotationReader';
import { isIgnored } from './annotations/farm';
import type { WorkloadSettings } from './settings';

/**
 * Jobs that name a component in vain: those that no CronJob or other object owns,
 * unless Jobs are among the extra kinds.
 */
export function strayJobKind({
  extraKinds,
  annotationPrefix,
}: WorkloadSettings): KindSpec | undefined {
  if (extraKinds.some(it => it.group === 'batch' && it.kind === 'Job'))
    return undefined;
  return {
    kind: 'Job',
    group: 'batch',
    versions: ['v1'],
    plural: 'jobs',
    namespaced: true,
    optional: false,
    metadataOnly: true,
    discretionary: true,
    project(raw) {
      if (listAt(raw, 'metadata', 'ownerReferences').length > 0)
        return undefined;
      const job = identityOf(raw);
      const reader = new AnnotationReader(
        stringMapAt(raw, 'metadata', 'annotations'),
        annotationPrefix,
        { ...job, cluster: '', kind: 'Job' },
      );
      return reader.has('component') && !isIgnored(reader) ? job : undefined;
    },
  };
}

export function strayJobProblem(
  cluster: string,
  { namespace, name }: KubeObject,
  { annotationPrefix }: WorkloadSettings,
): Problem {
  return {
    type: 'rejected',
    object: { cluster, namespace, kind: 'Job', name },
    annotation: `${annotationPrefix}/component`,
    message: 'Jobs are not read as workloads, so it makes no entity.',
    fix: 'Annotate a CronJob or a Deployment instead, or have Job added to capstan.workloads.extraKinds.',
  };
}
