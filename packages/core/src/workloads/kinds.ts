import {
  ANNOTATION_POLICY_WARNINGS,
  type ObjectRef,
  type Problem,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  annotationAt,
  clusterKindNamed,
  exposureOf,
  identityOf,
  impliedGroup,
  kindNamed,
  listAt,
  stringAt,
  typedControllerOf,
  type KindSpec,
  type KubeObject,
} from '../kubernetes';
import { annotationsIn } from './annotations/AnnotationReader';
import { isIgnored } from './annotations/farm';
import { controlsOf } from './controls';
import { declarationOf } from './declaration';
import type { Declared, Workload, WorkloadKind } from './model';
import { runtimeOf } from './runtime';
import type { WorkloadSettings } from './settings';
import { signsOf } from './signs';
import { podTemplateOf, statusOf } from './status';
import { lastRunOf, namedRevisionsOf, workloadTemplateOf } from './template';

/** How the mirror watches a kind of workload. */
export interface WorkloadSpec extends KindSpec<Workload> {
  /** What refs to its objects say of their kind. */
  refKind: Pick<ObjectRef, 'kind' | 'group'>;
}

/** @param needsGroup - Whether refs to its objects name its group. */
export function workloadSpec(
  definition: WorkloadKind,
  settings: WorkloadSettings,
  needsGroup: boolean,
): WorkloadSpec {
  const { kind, group, versions, plural } = definition;
  const isService = kind === 'Service' && group === '';
  return {
    kind,
    group,
    versions,
    plural,
    refKind: needsGroup ? { kind, group } : { kind },
    namespaced: true,
    // Only the groups of CRDs must have a dot.
    optional: group.includes('.'),
    offHeap: true,
    listFirst: true,
    project: raw => ({
      declaration: declarationOf(raw, settings, definition),
      status: statusOf(definition, raw),
      runtime: runtimeOf(raw, podTemplateOf(definition, raw)),
      controller: typedControllerOf(raw),
      controls: controlsOf(raw),
      template: workloadTemplateOf(raw, podTemplateOf(definition, raw)),
      namedRevisions: namedRevisionsOf(raw),
      lastRun: lastRunOf(raw),
      signs: signsOf(raw),
      policyWarnings: annotationAt(raw, ANNOTATION_POLICY_WARNINGS),
      externalName: stringAt(raw, 'spec', 'externalName'),
      exposure: isService ? exposureOf(raw) : undefined,
      ...identityOf(raw),
    }),
  };
}

export function namespaceKind(settings: WorkloadSettings): KindSpec<Declared> {
  return {
    ...clusterKindNamed('', 'Namespace', 'v1'),
    listFirst: true,
    project: raw => ({
      ...identityOf(raw),
      declaration: declarationOf(raw, settings),
    }),
  };
}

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
  { annotationPrefix, extraKinds }: WorkloadSettings,
): Problem {
  const hasNamesake = impliedGroup('Job', extraKinds) !== 'batch';
  return {
    type: 'rejected',
    object: {
      cluster,
      namespace,
      kind: 'Job',
      ...(hasNamesake && { group: 'batch' }),
      name,
    },
    annotation: `${annotationPrefix}/component`,
    message: 'Jobs are not read as workloads, so it makes no entity.',
    fix: 'Annotate a CronJob or a Deployment instead, or have Job added to capstan.workloads.extraKinds.',
  };
}
