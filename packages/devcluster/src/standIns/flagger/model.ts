import type { KubeObject } from '../../kubernetes/objects';
import { standInKind } from '../crds';

export const FLAGGER_API = 'flagger.app/v1beta1';
export const CANARIES = `/apis/${FLAGGER_API}/canaries`;

export const FLAGGER_KINDS = [
  standInKind(FLAGGER_API, 'Canary', {
    statusSubresource: true,
    columns: { Status: '.status.phase', Weight: '.status.canaryWeight' },
  }),
  standInKind(FLAGGER_API, 'MetricTemplate', { statusSubresource: true }),
  standInKind(FLAGGER_API, 'AlertProvider', { statusSubresource: true }),
];

export interface Webhook {
  name: string;
  type?: string;
  url: string;
}

export interface CanaryStatus {
  phase?: string;
  canaryWeight: number;
  iterations: number;
  failedChecks: number;
  lastAppliedSpec?: string;
  lastPromotedSpec?: string;
  conditions?: { status: string; reason: string; lastTransitionTime: string }[];
}

export interface Canary extends KubeObject {
  spec: {
    provider?: string;
    suspend?: boolean;
    progressDeadlineSeconds?: number;
    targetRef: { kind: string; name: string };
    service: { name?: string; port: number; targetPort?: number | string };
    analysis: {
      threshold?: number;
      iterations?: number;
      match?: unknown[];
      maxWeight?: number;
      stepWeight?: number;
      stepWeights?: number[];
      metrics?: { name: string; thresholdRange?: { min?: number } }[];
      webhooks?: Webhook[];
    };
  };
  status?: CanaryStatus;
}

export interface Deployment extends KubeObject {
  spec: {
    replicas: number;
    selector: { matchLabels: Record<string, string> };
    template: {
      metadata: { labels: Record<string, string> };
      spec: { containers: { image: string }[] };
    };
  };
  status?: {
    observedGeneration?: number;
    replicas?: number;
    updatedReplicas?: number;
    availableReplicas?: number;
    conditions?: { reason?: string; lastUpdateTime: string }[];
  };
}

export const targetOf = ({ metadata, spec }: Canary, suffix = '') => ({
  apiVersion: 'apps/v1',
  kind: spec.targetRef.kind,
  metadata: {
    namespace: metadata.namespace,
    name: spec.targetRef.name + suffix,
  },
});
