import { isKind } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  autoscalerKind,
  objectKey,
  withGroup,
  type MirroredAutoscaler,
} from '@capstan-gitops/core';
import type { SharedServices } from '../../services/SharedServices';
import { addToPlacements } from '../../workloads/addToPlacements';
import { FollowedKind } from '../../workloads/FollowedKind';

const PART = { part: 'autoscaler', title: 'Autoscaler' };

const keyOf = (
  cluster: string,
  { namespace, target }: Pick<MirroredAutoscaler, 'namespace' | 'target'>,
) => `autoscaler of ${objectKey({ ...target, cluster, namespace })}`;

/** Shows on each placement the HorizontalPodAutoscaler that scales it. */
export function startAutoscalers(services: SharedServices): void {
  const { config, graph } = services;
  if (!config.rollouts.enabled || !config.workloads.enabled) return;

  const autoscalers = new FollowedKind(
    services,
    autoscalerKind,
    (cluster, it) => [keyOf(cluster, it)],
  );
  addToPlacements(services, PART, ({ object, workload }) => {
    if (!workload?.status.replicas || isKind(object, 'DaemonSet'))
      return undefined;
    const { cluster, namespace } = object;
    // A target's own autoscaler rests between releases, and never scales what serves.
    const scaled = graph.primaryOf(object) ?? object;
    const target = withGroup(scaled, config.workloads);
    const key = keyOf(cluster, { namespace, target });
    const all = autoscalers
      .allIn(cluster, namespace)
      .filter(it => keyOf(cluster, it) === key);
    // Several for one workload stop each other, and then say so.
    const found = all.find(it => it.state.limit?.type === 'failing') ?? all[0];
    return {
      fields: { autoscaler: found && { name: found.name, ...found.state } },
      keys: [key],
      sources: [autoscalers.mirrored.sourceOf(cluster, namespace)],
    };
  });
}
