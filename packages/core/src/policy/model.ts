import type {
  PolicyObject,
  PolicyResult,
  PolicySeverity,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { KubeObject, Requirement, StringMap } from '../kubernetes';

/**
 * One result without its time and subject. Many reports share a check, so it
 * is never changed.
 */
export interface Check {
  result: PolicyResult;
  severity: PolicySeverity;
  engine: string;
  policy: string;
  rule?: string;
  /** Set when Kyverno may have cut the rule's name, after adding an autogen prefix. */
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
  /** The container whose image was scanned. */
  container?: string;
}

/** The results of one report or constraint. */
export interface ResultSet {
  checks: Check[];
  /** For each check: seconds since 1970, or 0 if unknown. */
  times: number[];
  /** Each subject once, with the indexes of its checks. */
  parts: { subject: Subject; indexes: number[] }[];
}

export interface Report extends KubeObject, ResultSet {}

/** One check of one object. */
export interface Finding {
  check: Check;
  time: number;
  /** The result's index in its report. Falco appends, so later means newer. */
  position?: number;
  container?: string;
  /** Set when it is about a Service or custom resource that goes with the workload. */
  isRelated?: boolean;
  object: Omit<PolicyObject, 'message' | 'containers'>;
}
