import type { Gap } from './gaps';

/** @public */
export type DiagnosisCause =
  | 'image-pull'
  | 'crash-loop'
  | 'out-of-memory'
  | 'bad-command'
  | 'missing-config'
  | 'unschedulable'
  | 'probe'
  | 'quota'
  | 'admission'
  | 'volume'
  | 'network'
  | 'evicted'
  | 'job-failed'
  | 'no-endpoints'
  | 'other';

/**
 * One way in which a placement fails now. Equal failures of several pods are one.
 *
 * @public
 */
export interface Diagnosis {
  cause: DiagnosisCause;
  /** A few words, such as "Image cannot be pulled". */
  title: string;
  /** What fails, followed by the cluster's own words. It is tenant input. */
  message: string;
  /** What to try, in whole sentences. */
  advice: string;
  container?: string;
  /** How many pods fail in this way. 0 for a failure that has no pod. */
  pods: number;
  /** The numbers of those pods' revisions, newest first. Absent if they have none. */
  revisions?: number[];
  /** ISO time. Absent if the cluster does not tell. */
  since?: string;
  /** Set if the placement's primary fails, and not the release on trial. */
  primary?: true;
  /** Set if it follows from another failure, such as a missed progress deadline. */
  symptom?: true;
  /** Set if a change has not reached the workload, so that its last change is not to blame. */
  undelivered?: true;
}

/** @public */
export interface ContainerExit {
  /** Such as OOMKilled or Error. */
  reason?: string;
  exitCode: number;
  /** ISO time. */
  at?: string;
}

/** @public */
export interface ContainerSummary {
  name: string;
  /** Set for an init container, sidecars included. */
  init?: true;
  image: string;
  ready: boolean;
  /** Running, or the reason why it waits or has ended. */
  state: string;
  restarts: number;
  /** Its latest exit. With restarts, it has a previous log. */
  lastExit?: ContainerExit;
}

/** @public */
export interface PodSummary {
  name: string;
  /** As `kubectl get pods` words it: Running, CrashLoopBackOff, Init:Error, Terminating. */
  state: string;
  ready: boolean;
  /** Set if it is counted in a diagnosis. */
  cause?: DiagnosisCause;
  restarts: number;
  createdAt: string;
  node?: string;
  revision?: number;
  /** Set if it belongs to the placement's primary. */
  primary?: true;
  /** The Job that it belongs to. */
  job?: string;
  /** The latest of its containers' exits. */
  lastExit?: ContainerExit & { container: string };
  /** The one whose log to show first: one that fails, else the pod's default. */
  defaultContainer: string;
  containers: ContainerSummary[];
}

/** @public */
export interface WarningEvent {
  /** What it is about. */
  object: { kind: string; name: string };
  reason: string;
  /** Without the output of probes and hooks, which may hold secrets. */
  message: string;
  count: number;
  /** ISO times. */
  firstAt: string;
  lastAt: string;
}

/**
 * The answer of `GET /entities/:kind/:namespace/:name/pods/:cluster/:ns/:object?kind=`.
 * Its changes are signalled as those of the entity's deployments are.
 *
 * @public
 */
export interface PodsResponse {
  /** Failing pods first, then the newest. At most 200. Absent if they cannot be read. */
  pods?: PodSummary[];
  /** How many pods were read. */
  total: number;
  /** Newest first, and at most 50. Absent if they cannot be read. */
  events?: WarningEvent[];
  /** With the `part` `pods` or `events`. */
  gaps: Gap[];
}

/**
 * The HorizontalPodAutoscaler that scales a placement.
 *
 * @public
 */
export interface Autoscaler {
  name: string;
  min: number;
  max: number;
  /** What it asks for now. */
  desired?: number;
  /** Set while it would go beyond its range, or cannot scale. `message` is ready to show. */
  limit?: { type: 'max' | 'min' | 'failing'; message: string; since?: string };
}
