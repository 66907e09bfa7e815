import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { GraphService } from '@capstan-gitops/backstage-plugin-capstan-node';
import type { Workload } from '@capstan-gitops/core';

/** The copy of a workload that its rollout controller serves from. */
export function primaryOf(
  graph: Pick<GraphService, 'primaryOf' | 'workload'>,
  target: ObjectRef,
): { object: ObjectRef; workload: Workload } | undefined {
  const object = graph.primaryOf(target);
  const workload = object && graph.workload(object);
  return workload && { object, workload };
}

/** The workloads that run a placement's pods: its own, and then its primary. */
export const withPrimary = (
  graph: Pick<GraphService, 'primaryOf'>,
  object: ObjectRef,
): ObjectRef[] => [object, graph.primaryOf(object) ?? []].flat();

/** The workload under which another shows: a primary's target, or else itself. */
export const shownAs = (
  graph: Pick<GraphService, 'targetOf'>,
  object: ObjectRef,
): ObjectRef => graph.targetOf(object) ?? object;
