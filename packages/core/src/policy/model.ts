import type {
  PolicyObject,
  PolicyResult,
  PolicySeverity,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { KubeObject, Requirement, StringMap } from '../kubernetes';

/**
 * What an engine said, apart from when and of what. Many reports share one, so
 * it is never changed.
 *
 * @public
 */
export interface Check {
  result: PolicyResult;
  severity: PolicySeverity;
  engine: string;
  policy: string;
  rule?: string;
  /** Set when the rule's name may have lost its end to an autogen prefix. */
  isRuleCut?: true;
  category?: string;
  package?: string;
  message?: string;
  url?: string;
  properties?: StringMap;
}

/**
 * The object that a result names, or the selector that it gives instead. With
 * neither, it is about a whole namespace or cluster.
 *
 * @public
 */
export interface Subject {
  /** Empty for a cluster-scoped object, or for a selector across namespaces. */
  namespace: string;
  kind: string;
  name: string;
  /** Absent for the core group, and where the engine gave none. */
  group?: string;
  uid?: string;
  selector?: Requirement[];
  /** The one whose image was scanned. */
  container?: string;
}

/**
 * The results of one report or constraint.
 *
 * @public
 */
export interface ResultSet {
  checks: Check[];
  /** For each check: seconds since 1970, or 0 if unknown. */
  times: number[];
  /** Each subject once, with the indexes of its checks. */
  parts: { subject: Subject; indexes: number[] }[];
}

/** @public */
export interface Report extends KubeObject, ResultSet {}

/**
 * One check of one object.
 *
 * @public
 */
export interface Finding {
  check: Check;
  time: number;
  /** Its place in its report. A log grows at its end. */
  position?: number;
  container?: string;
  /** Set when it is about a Service or custom resource that goes with the workload. */
  isRelated?: boolean;
  object: Omit<PolicyObject, 'message' | 'containers'>;
}
