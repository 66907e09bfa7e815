import type { OfferedActions } from './actions';

/**
 * How far a Deployment, StatefulSet, DaemonSet or Rollout has replaced its pods.
 *
 * @public
 */
export interface RollingUpdate {
  /** Pods that run the newest template. */
  updated: number;
  /** Pods that should run it when the update is done. */
  desired: number;
  /** Pods that still run an older template. */
  old: number;
  /** Why the update makes no progress, when it is known to be stuck. */
  stalled?: string;
}

/**
 * What a workload's available pods run, beside what its spec asks for.
 *
 * @public
 */
export interface Versions {
  /**
   * The images that get traffic, apart from `next`. Empty if there are none, and
   * absent if older pods are left whose images are not known.
   */
  serving?: string[];
  /** The spec's images, until they have replaced all others. */
  next?: {
    images: string[];
    /** `idle` is scaled to zero. */
    state: 'coming' | 'failed' | 'idle';
    /** Whether they get traffic, as a canary does. Absent if that is not known. */
    serves?: boolean;
  };
}

/**
 * `current` is the newest revision of a plain workload. A rollout provider gives the others.
 *
 * @public
 */
export type RevisionRole =
  'current' | 'stable' | 'canary' | 'active' | 'preview';

/**
 * One version of a workload's pods: a ReplicaSet.
 *
 * @public
 */
export interface Revision {
  name: string;
  /** Counts up, with gaps after a rollback. 0 if unknown. */
  number: number;
  hash?: string;
  /** Empty for a past revision. A blue-green one can be both stable and active. */
  roles: RevisionRole[];
  images: string[];
  replicas: { available: number; desired: number };
  /** ISO time. Absent for a rollback, whose time Kubernetes does not record. */
  createdAt?: string;
  /** For a rollback: the number of the revision that it brought back. */
  rollbackTo?: number;
  /** ISO time at which its pods will be removed. */
  scaleDownAt?: string;
}

/**
 * A side of a rollout, such as stable or canary.
 *
 * @public
 */
export interface RolloutSide {
  hash: string;
  /** Absent, like `replicas`, while its ReplicaSet is not known. */
  revision?: number;
  /** Empty when they cannot be known. */
  images: string[];
  replicas?: { available: number; desired: number };
}

/** @public */
export interface RolloutStep {
  /** `other` is any step that has only its label to show. */
  type: 'weight' | 'pause' | 'analysis' | 'experiment' | 'other';
  /** Ready to show: "Set weight to 20%", "Pause for 1h 30m", "Pause until promoted". */
  label: string;
  /** After an abort every step is `pending`, since a retry starts from the first. */
  state: 'done' | 'current' | 'pending';
}

/** @public */
export interface CanaryWeight {
  /** What the steps ask for, from 0 to `max`. */
  target: number;
  /** What is observed. Absent when the pods cannot be counted, or the router has reported nothing. */
  actual?: number;
  /** Usually 100, but weights are percent only then. */
  max: number;
  /** Whether a router splits the traffic, or the weight is a share of the pods. */
  basis: 'traffic' | 'pods';
  /** True when the router has reported nothing, so only `target` is known. */
  assumed?: boolean;
  /** Whether the router has confirmed the weights. Absent for one that cannot. */
  verified?: boolean;
  /** The shares of neither the canary nor the stable revision, such as an experiment's. */
  others?: { name: string; weight: number }[];
  /** With `others`: the share that is left for the stable revision. */
  stable?: number;
}

/** @public */
export interface RolloutPause {
  /** Ready to show: "Waiting for promotion", "Paused by a person". */
  label: string;
  /** What ends it, in whole sentences, if no action does. */
  detail?: string;
  /** ISO time. */
  since?: string;
  /** ISO time at which a timed pause ends. Absent if it waits for a person. */
  until?: string;
}

/**
 * The checks of a release whose failures are counted together.
 *
 * @public
 */
export interface RolloutChecks {
  /** The metrics and webhooks that are checked. */
  names: string[];
  /** How many times a check has failed in this release. Absent if that is not known. */
  failed?: number;
  /** The count at which the release is rolled back. */
  limit: number;
  /** What the controller said of them, newest first. It may have expired. */
  failures: { message: string; at?: string }[];
}

/**
 * Pending, Running, Successful, Failed, Error or Inconclusive. A provider may add others.
 *
 * @public
 */
export type AnalysisPhase = string;

/** @public */
export interface Measurement {
  phase: AnalysisPhase;
  /** ISO time. */
  at?: string;
  /** The value, if it is one number. A job has only its phase to plot. */
  value?: number;
  /** The value as the provider gave it, cut short. */
  text?: string;
}

/** @public */
export interface AnalysisMetric {
  name: string;
  phase: AnalysisPhase;
  message?: string;
  /** Its result does not affect the rollout. */
  dryRun?: boolean;
  /** Over all measurements, also those that are no longer kept. */
  counts: {
    successful: number;
    failed: number;
    inconclusive: number;
    error: number;
  };
  /** The latest 20 at most, oldest first. */
  measurements: Measurement[];
}

/** @public */
export interface AnalysisRun extends Omit<RolloutExperiment, 'createdAt'> {
  purpose:
    | 'step'
    | 'background'
    | 'pre-promotion'
    | 'post-promotion'
    | 'experiment'
    | 'other';
  /** For a step's run: the index into `steps`. */
  stepIndex?: number;
  /** For an experiment's run: the experiment's name. */
  experiment?: string;

  createdAt?: string;
  /** Empty before the first measurement, or when runs cannot be read. */
  metrics: AnalysisMetric[];
}

/** @public */
export interface RolloutExperiment {
  name: string;
  phase: AnalysisPhase;
  message?: string;
  /** It was ended before its verdict, so the phase `Successful` does not mean that it passed. */
  stoppedEarly?: boolean;
  revision?: number;
  /** Whether it judges the newest revision. The others are history. */
  current: boolean;
  createdAt: string;
}

/** @public */
export const ROLLOUT_ACTIONS = [
  'promote',
  'promote-full',
  'abort',
  'retry',
  'pause',
  'resume',
  'restart',
] as const;

/** @public */
export type RolloutAction = (typeof ROLLOUT_ACTIONS)[number];

/**
 * How far a release is, as its rollout provider reads it.
 *
 * @public
 */
export interface RolloutProgress {
  /** For `other`, show `strategyLabel` and the phase alone. */
  strategy: 'canary' | 'a-b' | 'blue-green' | 'other';
  /** "Canary", "A/B test", "Blue-green", or the name of a strategy that is not known. */
  strategyLabel: string;
  /** The provider's own word for the release's state, such as Healthy or Paused. */
  phase: string;
  aborted: boolean;
  /** Whether the newest revision is the stable one, so that nothing is being rolled out. */
  promoted: boolean;
  /** Empty if the release has none. */
  steps: RolloutStep[];
  /** From 0; equal to the number of steps when all are done. Absent without steps. */
  stepIndex?: number;
  /** Canary only. A promoted canary has both weights at `max`. */
  weight?: CanaryWeight;
  pause?: RolloutPause;
  /** For a provider that has no analysis runs. */
  checks?: RolloutChecks;
  stable?: RolloutSide;
  /** Canary only, until it is promoted. */
  canary?: RolloutSide;
  /** Blue-green only. */
  active?: RolloutSide;
  /** Blue-green only, while it differs from `active`. */
  preview?: RolloutSide;
  /** Newest first, those of experiments included. */
  analysisRuns: AnalysisRun[];
  /** Newest first. */
  experiments: RolloutExperiment[];
  /** The workload whose pod template it borrows. That one is not listed as a placement. */
  borrows?: { kind: string; name: string };
  /** An http or https link to the release in the provider's own pages. */
  url?: string;
}

/**
 * What the object that steers a workload's release adds to its placement. The
 * placement's `health` and `message` are then those of the release.
 *
 * @public
 */
export interface RolloutDetails extends RolloutProgress, OfferedActions {
  /** The provider's id, such as `argo-rollouts`. */
  provider: string;
  /** The provider's name, ready to show. */
  title: string;
  /** The steering object, in the placement's namespace. It may be the workload itself. */
  kind: string;
  name: string;
  /** The names of the `offers`. */
  actions: RolloutAction[];
  resourceVersion: string;
}
