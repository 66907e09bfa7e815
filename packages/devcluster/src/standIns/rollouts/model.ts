import type { KubeObject } from '../../kubernetes/objects';
import { standInKind } from '../crds';

export const ARGO_API = 'argoproj.io/v1alpha1';
export const HASH_LABEL = 'rollouts-pod-template-hash';
export const SCALE_DOWN_AT = 'scale-down-deadline';
export const REVISION = 'rollout.argoproj.io/revision';

export const ARGO_KINDS = [
  standInKind(ARGO_API, 'Rollout', {
    statusSubresource: true,
    columns: { Phase: '.status.phase', Message: '.status.message' },
  }),
  standInKind(ARGO_API, 'AnalysisRun', { columns: { Phase: '.status.phase' } }),
  standInKind(ARGO_API, 'AnalysisTemplate'),
];

export interface PodTemplate {
  metadata?: { labels?: Record<string, string> };
  spec: { containers: { image: string }[] };
}

export interface Analysis {
  templates?: { templateName: string }[];
}

export interface Canary {
  steps?: {
    setWeight?: number;
    pause?: { duration?: string | number };
    analysis?: Analysis;
  }[];
  abortScaleDownDelaySeconds?: number;
  trafficRouting?: { maxTrafficWeight?: number };
}

export interface BlueGreen {
  abortScaleDownDelaySeconds?: number;
  autoPromotionEnabled?: boolean;
  autoPromotionSeconds?: number;
  prePromotionAnalysis?: Analysis;
  postPromotionAnalysis?: Analysis;
}

interface RolloutSpec {
  replicas?: number;
  paused?: boolean;
  restartAt?: string;
  selector?: { matchLabels?: Record<string, string> };
  template?: PodTemplate;
  strategy?: { canary?: Canary; blueGreen?: BlueGreen };
}

export interface RunStatus {
  name: string;
  status: string;
}

export interface RolloutStatus {
  phase?: string;
  message?: string;
  observedGeneration?: string;
  currentPodHash?: string;
  stableRS?: string;
  currentStepIndex?: number;
  abort?: boolean;
  abortedAt?: string;
  promoteFull?: boolean;
  controllerPause?: boolean;
  pauseConditions?: { reason: string; startTime: string }[];
  restartedAt?: string;
  replicas?: number;
  updatedReplicas?: number;
  readyReplicas?: number;
  availableReplicas?: number;
  canary: {
    weights?: Record<'canary' | 'stable', { weight: number }>;
    currentStepAnalysisRunStatus?: RunStatus;
  };
  blueGreen: {
    activeSelector?: string;
    previewSelector?: string;
    prePromotionAnalysisRunStatus?: RunStatus;
    postPromotionAnalysisRunStatus?: RunStatus;
  };
}

export interface Rollout extends KubeObject {
  spec: RolloutSpec;
  status?: Partial<RolloutStatus>;
}

export interface ReplicaSet extends KubeObject {
  spec: { replicas: number };
  status?: { replicas?: number; availableReplicas?: number };
}

export interface MetricResult {
  name: string;
  phase: string;
  count: number;
  successful: number;
  failed: number;
  measurements: { phase: string; value: string; finishedAt: string }[];
}

export interface Run extends KubeObject {
  spec: { metrics: { name: string }[]; args?: { value: string }[] };
  status?: { phase: string; message?: string; metricResults?: MetricResult[] };
}

export const hashOf = (object: KubeObject) =>
  object.metadata.labels?.[HASH_LABEL] ?? '';

export const revisionOf = (object: KubeObject) =>
  Number(object.metadata.annotations?.[REVISION] ?? 0);
