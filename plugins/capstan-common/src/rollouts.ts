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
 * `current` is the newest revision of a Deployment; the rest are a Rollout's.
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
  /** ISO time. */
  since?: string;
  /** ISO time at which a timed pause ends. Absent if it waits for a person. */
  until?: string;
}

/**
 * Pending, Running, Successful, Failed, Error or Inconclusive. A later Argo may add others.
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
export interface AnalysisRun {
  name: string;
  phase: AnalysisPhase;
  message?: string;
  /** It was ended before its verdict, so its phase `Successful` is none. */
  stoppedEarly?: boolean;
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
  revision?: number;
  /** Whether it judges the newest revision. The others are history. */
  current: boolean;
  createdAt?: string;
  /** Empty before the first measurement, or when runs cannot be read. */
  metrics: AnalysisMetric[];
}

/** @public */
export interface RolloutExperiment {
  name: string;
  phase: AnalysisPhase;
  message?: string;
  /** It was ended before its verdict, so its phase `Successful` is none. */
  stoppedEarly?: boolean;
  revision?: number;
  /** Whether it judges the newest revision. */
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
 * What an Argo Rollout adds to a placement. The placement's `health` and
 * `message` are the Rollout's phase and message.
 *
 * @public
 */
export interface RolloutDetails {
  /** For `other`, show `strategyLabel` and the phase alone. */
  strategy: 'canary' | 'blue-green' | 'other';
  /** "Canary", "Blue-green", or the name of a strategy that is not known. */
  strategyLabel: string;
  /** Healthy, Progressing, Paused or Degraded; a later Argo may add others. */
  phase: string;
  aborted: boolean;
  /** Whether the newest revision is the stable one, so that nothing is being rolled out. */
  promoted: boolean;
  /** Empty for blue-green, and for a canary without steps. */
  steps: RolloutStep[];
  /** From 0; equal to the number of steps when all are done. Absent without steps. */
  stepIndex?: number;
  /** Canary only. A promoted canary has both weights at `max`. */
  weight?: CanaryWeight;
  pause?: RolloutPause;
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
  /** Those that apply now and that the caller may take, in the order to offer them. */
  actions: RolloutAction[];
  /** Why actions that apply are missing from `actions`. Absent while actions are switched off. */
  actionsWithheld?: string;
  /** Send back the value that was shown when the person chose the action. */
  resourceVersion: string;
}

/**
 * The body of
 * `POST /entities/:kind/:namespace/:name/rollouts/:cluster/:ns/:rollout/:action`.
 *
 * Errors have Backstage's usual form, with a message for a person: 403 when
 * the caller may not act or actions are off, 404 when the rollout is not the
 * entity's, 409 when it changed in a way that matters or the action no longer
 * applies, and 503 when the cluster gives no answer or refuses Capstan. Never
 * retry a 409 unasked.
 *
 * @public
 */
export interface RolloutActionRequest {
  resourceVersion: string;
}

/** @public */
export interface RolloutActionResponse {
  action: RolloutAction;
  /** The Rollout's version after the action. */
  resourceVersion: string;
}

/**
 * One source of an Argo CD Application, at the revision that was deployed.
 *
 * @public
 */
export interface DeployedSource {
  /** `dry` is the commit that a hydrator rendered, `hydrated` its output. */
  type: 'git' | 'chart' | 'oci' | 'dry' | 'hydrated';
  /** Text to show, without credentials: `github.com/shop/gitops`. */
  repository: string;
  /** The path in the repository, or the chart's name. */
  path?: string;
  /** A commit, chart version or digest. Absent before the first sync. */
  revision?: string;
  /** The revision as it is shown: seven characters of a commit, or a whole version. */
  shortRevision?: string;
  /** An http or https link to the commit, where one can be made. */
  url?: string;
}

/**
 * The Argo CD Application that manages a placement.
 *
 * @public
 */
export interface ArgoApplication {
  name: string;
  namespace: string;
  /** Where Argo CD runs, which need not be the placement's cluster. */
  cluster: string;
  /** Synced, OutOfSync or Unknown. */
  sync: string;
  /** Healthy, Progressing, Suspended, Degraded, Missing or Unknown. */
  health: string;
  /** Whether a sync is running now. */
  syncing: boolean;
  /** Several for a multi-source app; the commit that a developer merged comes first with a hydrator. */
  sources: DeployedSource[];
  /** ISO time of the last successful sync. */
  deployedAt?: string;
  /** The present error, or that of the last sync if it failed. */
  error?: { message: string; at?: string };
  /** A link to the Application in Argo CD, if its address is configured. */
  url?: string;
}
