// Only names, so that `capstan render` loads no code that reads workloads.
import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import { kindNamed } from './kinds';

/** The kinds that can become components without any configuration. */
export const BUILT_IN_WORKLOAD_KINDS = [
  kindNamed('argoproj.io', 'Rollout', 'v1alpha1'),
  kindNamed('apps', 'Deployment', 'v1'),
  kindNamed('apps', 'StatefulSet', 'v1'),
  kindNamed('apps', 'DaemonSet', 'v1'),
  kindNamed('batch', 'CronJob', 'v1'),
  kindNamed('', 'Service', 'v1'),
];

interface GroupKind {
  group: string;
  kind: string;
}

/**
 * The group that a kind's name alone stands for in refs to workloads. If several
 * extra kinds share the name it stands for none, so their order changes no ref.
 */
export function impliedGroup(
  kind: string,
  extraKinds: readonly GroupKind[],
): string | undefined {
  if (kind === 'Namespace') return '';
  const builtIn = BUILT_IN_WORKLOAD_KINDS.find(it => it.kind === kind);
  if (builtIn) return builtIn.group;
  const groups = extraKinds.flatMap(it => (it.kind === kind ? it.group : []));
  if (groups.length === 1) return groups[0];
  return kind === 'Job' ? 'batch' : undefined;
}

/** A workload's ref with its group, which most refs leave out. */
export function withGroup(
  { cluster, namespace, kind, group, name }: ObjectRef,
  { extraKinds }: { extraKinds: readonly GroupKind[] },
): Required<ObjectRef> {
  const actual = group ?? impliedGroup(kind, extraKinds) ?? '';
  return { cluster, namespace, kind, group: actual, name };
}
