import {
  gapsOf,
  isCurrent,
  type GapTopic,
  type Gap,
  type SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  CapstanConfig,
  OperatorCluster,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { sortedSet } from '@capstan-gitops/core';

const EVIDENCE = 'deploy/opt-in/operator-evidence.yaml';
const REQUIRED = 'deploy/rbac/operators.yaml';

/** What is lost without each topic, and the file that grants it. */
const TOPICS: Record<GapTopic, [loss: string, file: string]> = {
  crds: ['CRDs may be old or missing', REQUIRED],
  packages: [
    'Operators that a package installed may not be recognised',
    REQUIRED,
  ],
  roles: ['Roles are not used as evidence of who runs a CRD', EVIDENCE],
  webhooks: ['Admission webhooks may be old or missing', EVIDENCE],
  managers: ['Managers may be old or missing', 'deploy/rbac/workloads.yaml'],
  instances: [
    'Who uses some CRDs is not known',
    'deploy/opt-in/operator-instances.yaml',
  ],
  leases: ['Leaders are not known', EVIDENCE],
  events: ['Events are not known', EVIDENCE],
};

function topicGap(
  cluster: string,
  topic: GapTopic,
  state: Gap['state'],
  reason: string,
): Gap {
  return {
    type: 'unavailable',
    cluster,
    topic,
    state,
    reason,
    message: reason,
  };
}

/** @param failure - Without a reason, it stands for a 403. */
export function operatorGap(
  cluster: string,
  topic: GapTopic,
  { what, reason }: { what: string; reason?: string },
): Gap {
  const [loss, file] = TOPICS[topic];
  const why = reason
    ? `${what} cannot be read now. ${reason.replace(/\.$/, '')}.`
    : `Capstan may not read ${what}. ${file} grants that.`;
  const state = reason ? 'stale' : 'forbidden';
  return topicGap(cluster, topic, state, `${loss}: ${why}`);
}

export function sourceGaps(topic: GapTopic, sources: SourceState[]): Gap[] {
  return gapsOf(sources, failing => {
    const [{ cluster, state, reason = 'It is stale' }] = failing;
    const kinds = sortedSet(failing.map(it => it.kind));
    const more = kinds.length > 5 ? ` and ${kinds.length - 5} more kinds` : '';
    return operatorGap(cluster, topic, {
      what: `${kinds.slice(0, 5).join(', ')}${more}`,
      reason: state === 'forbidden' ? undefined : reason,
    });
  });
}

/** Why a cluster's CRDs, or who runs them, may not be as shown. */
export function evidenceGaps(
  cluster: OperatorCluster,
  { operators }: CapstanConfig,
): Gap[] {
  const byChoice = (topic: GapTopic, reason: string) =>
    topicGap(cluster.name, topic, 'forbidden', reason);
  if (!cluster.isWatched) {
    const message =
      'CRDs are not read, because Capstan is limited to some namespaces. See capstan.operators.namespaceLimitedClusters.';
    return [byChoice('crds', message)];
  }
  // If CRDs cannot be read, the other topics' gaps would only repeat that.
  const own = sourceGaps('crds', cluster.sources('crds'));
  if (own.length > 0 || cluster.crds().size === 0) return own;
  return [
    ...(['packages', 'managers', 'roles', 'webhooks'] as const).flatMap(topic =>
      sourceGaps(topic, cluster.sources(topic)),
    ),
    ...(['roles', 'webhooks'] as const).flatMap(topic => {
      const reason = `${TOPICS[topic][0]}: capstan.operators.evidence.${topic} is false.`;
      return operators.evidence[topic] ? [] : byChoice(topic, reason);
    }),
  ];
}

/** The evidence gaps, and why a cluster's instances may not be as shown. */
export function usageGaps(
  cluster: OperatorCluster,
  config: CapstanConfig,
): Gap[] {
  const gaps = evidenceGaps(cluster, config);
  return gaps.some(gap => gap.topic === 'crds')
    ? gaps
    : [...gaps, ...sourceGaps('instances', cluster.sources('instances'))];
}

/** Why some of a cluster's instances may not be linked to their components. */
export function linkGaps(cluster: string, sources: SourceState[]): Gap[] {
  const failing = sources.filter(source => !isCurrent(source));
  if (failing.length === 0) return [];
  const what = sortedSet(failing.map(it => `${it.kind} in ${it.cluster}`))
    .slice(0, 5)
    .join(', ');
  const reason = failing[0].reason ?? failing[0].state;
  return [operatorGap(cluster, 'instances', { what, reason })];
}
