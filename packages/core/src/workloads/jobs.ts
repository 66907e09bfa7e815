import type { Problem } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  identityOf,
  kindNamed,
  listAt,
  type KindSpec,
  type KubeObject,
} from '../kubernetes';
import { annotationsIn } from './annotations/AnnotationReader';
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
    ...kindNamed('batch', 'Job', 'v1'),
    metadataOnly: true,
    discretionary: true,
    project(raw) {
      if (listAt(raw, 'metadata', 'ownerReferences').length > 0)
        return undefined;
      const reader = annotationsIn(raw, annotationPrefix);
      return reader.has('component') && !isIgnored(reader)
        ? identityOf(raw)
        : undefined;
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
