import {
  ANNOTATION_POLICY_WARNINGS,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  annotationAt,
  clusterKindNamed,
  identityOf,
  stringAt,
  type KindSpec,
} from '../kubernetes';
import { declarationOf } from './declaration';
import type { Declared, Workload } from './model';
import { runtimeOf } from './runtime';
import type { WorkloadSettings } from './settings';
import { podTemplateOf, statusOf } from './status';
import type { WorkloadKind } from './WorkloadKind';

/** How the mirror watches a kind of workload. */
export interface WorkloadSpec extends KindSpec<Workload> {
  /** What refs to its objects say of their kind. */
  refKind: Pick<ObjectRef, 'kind' | 'group'>;
}

/**
 * @param earlier - The kinds that were added before it. The first of a name needs no group in refs.
 */
export function workloadSpec(
  definition: WorkloadKind,
  settings: WorkloadSettings,
  earlier: readonly { kind: string }[],
): WorkloadSpec {
  const { kind, group, versions, plural } = definition;
  const needsGroup =
    kind === 'Namespace' || earlier.some(it => it.kind === kind);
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
      ...identityOf(raw),
      declaration: declarationOf(raw, settings, definition),
      status: statusOf(definition, raw),
      runtime: runtimeOf(raw, podTemplateOf(definition, raw)),
      policyWarnings: annotationAt(raw, ANNOTATION_POLICY_WARNINGS),
      externalName: stringAt(raw, 'spec', 'externalName'),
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
