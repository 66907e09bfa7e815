import {
  CLUSTERS_CHANNEL,
  COVERAGE_CHANNEL,
  FORMS_CHANNEL,
  HOLDS_CHANNEL,
  MICROFRONTENDS_CHANNEL,
  OPERATORS_CHANNEL,
  POLICY_CHANNEL,
  ROLLOUTS_CHANNEL,
  type CapstanSignal,
} from '@capstan-gitops/backstage-plugin-capstan-common';

/** What a page can show and be told of. */
export type Topic =
  | 'deployments'
  | 'history'
  | 'policy'
  | 'resources'
  | 'infrastructure'
  | 'infrastructureSummary'
  | 'microfrontends'
  | 'environments'
  | 'policyOverview'
  | 'operators'
  | 'explainer'
  | 'clusters'
  | 'coverage'
  | 'holds'
  | 'forms';

interface TopicSpec {
  type: CapstanSignal['type'];
  /** Absent if the topic is about one entity, and uses that entity's channel. */
  channel?: string;
  /** Who is told, if not the topic's own subscribers. */
  subscribers?: Topic | 'everyone';
}

export const TOPICS: Record<Topic, TopicSpec> = {
  deployments: { type: 'rollout.updated' },
  history: { type: 'rollout.updated' },
  // The Deployments tab shows policy counts too.
  policy: { type: 'policy.updated', subscribers: 'deployments' },
  resources: { type: 'resources.updated' },
  infrastructure: { type: 'infrastructure.updated' },
  // It is a part of the deployments' answer, and follows other objects.
  infrastructureSummary: { type: 'rollout.updated' },
  microfrontends: { type: 'microfrontends.updated' },
  environments: { type: 'rollout.updated', channel: ROLLOUTS_CHANNEL },
  policyOverview: { type: 'policy.updated', channel: POLICY_CHANNEL },
  operators: { type: 'operators.updated', channel: OPERATORS_CHANNEL },
  explainer: {
    type: 'microfrontends.updated',
    channel: MICROFRONTENDS_CHANNEL,
  },
  clusters: {
    type: 'clusters.updated',
    channel: CLUSTERS_CHANNEL,
    subscribers: 'everyone',
  },
  coverage: { type: 'clusters.updated', channel: COVERAGE_CHANNEL },
  holds: {
    type: 'clusters.updated',
    channel: HOLDS_CHANNEL,
    subscribers: 'everyone',
  },
  forms: {
    type: 'forms.updated',
    channel: FORMS_CHANNEL,
    subscribers: 'everyone',
  },
};
