import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { StringMap } from '../kubernetes';
import type { WorkloadStatus } from './model';

/**
 * A namespaced kind whose objects can be placements. Each function is given
 * the object as the API server sent it, and must be pure.
 */
export interface WorkloadKind {
  kind: string;
  /** Empty for the core group. */
  group: string;
  /** In order of preference. One served version is watched. */
  versions: string[];
  plural: string;
  /** The source of its images and pod labels. Default: `spec.template`. */
  podTemplate?(object: unknown): unknown;
  /** The labels by which it finds its pods. Default: `spec.selector.matchLabels`. */
  selector?(object: unknown): StringMap;
  /** Another workload in its namespace, whose pod template it runs. */
  workloadRef?(object: unknown): Pick<ObjectRef, 'kind' | 'name'> | undefined;
  /** Default: from its `Failed`, `Ready`, `Available` or `Complete` condition. */
  status?(object: unknown): Omit<WorkloadStatus, 'images'>;
}
