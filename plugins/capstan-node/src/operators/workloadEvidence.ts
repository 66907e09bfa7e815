import {
  isKind,
  type SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  equalTo,
  matchesSelector,
  qualifiedKind,
  type ClusterEvidence,
} from '@capstan-gitops/core';
import type { GraphService } from '../graph/GraphService';
import type { MirroredWorkloads } from '../graph/types';

const RUNNING_KINDS = ['Deployment', 'StatefulSet', 'DaemonSet'];

export const canBeManager = ({ spec }: MirroredWorkloads) =>
  [...RUNNING_KINDS, 'Service'].includes(qualifiedKind(spec.refKind));

export function workloadSources(
  graph: GraphService,
  cluster: string,
): SourceState[] {
  return graph
    .sources()
    .filter(it => it.cluster === cluster && it.state !== 'not-installed');
}

/** What a cluster's workloads say about its operators. It reads the graph when asked, and keeps no workload. */
export function workloadEvidence(
  graph: GraphService,
  cluster: string,
): Pick<
  ClusterEvidence,
  'workloads' | 'service' | 'primaryOf' | 'targetOf' | 'isUnused'
> {
  const sources = workloadSources(graph, cluster);
  const accounts = new Map<string, Set<string>>();
  const accountsIn = (namespace: string) =>
    new Set(
      Array.from(
        graph.workloads(cluster, namespace),
        it => graph.workload(it.object)?.runtime?.serviceAccount ?? 'default',
      ),
    );
  return {
    workloads({ namespace, labels = {}, where }) {
      // To the graph, an empty namespace means all of them.
      if (namespace === '') return [];
      const selector = equalTo(labels);
      return [...graph.workloads(cluster, namespace)].flatMap(
        ({ object, declaration }) => {
          const workload =
            RUNNING_KINDS.some(kind => isKind(object, kind)) &&
            matchesSelector(selector, declaration.labels) &&
            (where?.(object.name, declaration.podLabels) ?? true) &&
            graph.workload(object);
          return workload ? { ...workload, kind: object.kind } : [];
        },
      );
    },
    service: (namespace, name) =>
      graph.workload({ cluster, namespace, kind: 'Service', name }),
    primaryOf: ({ kind, namespace, name }) =>
      graph.primaryOf({ cluster, namespace, kind, name })?.name,
    targetOf({ kind, namespace, name }) {
      const target = graph.targetOf({ cluster, namespace, kind, name });
      const workload = target && graph.workload(target);
      return workload && { ...workload, kind };
    },
    // A ServiceAccount counts as unused only where all workloads have been listed.
    isUnused(account) {
      const [namespace, name] = account.split('/');
      const used = accounts.get(namespace) ?? accountsIn(namespace);
      accounts.set(namespace, used);
      const own = sources.filter(
        it => (it.namespace ?? namespace) === namespace,
      );
      return !used.has(name) && own.length > 0 && own.every(it => it.listed);
    },
  };
}
