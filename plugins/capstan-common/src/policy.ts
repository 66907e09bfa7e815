import type { Gap } from './gaps';
import type { Facet } from './facets';
import type { ObjectRef } from './problems';
import type { SourceState } from './sources';

/**
 * In the order of the rows. `warn` is unmet but not scored, `error` means that
 * the engine could not evaluate the rule, and `skip` is usually an exception.
 *
 * @public
 */
export const POLICY_RESULTS = [
  'fail',
  'error',
  'warn',
  'skip',
  'pass',
] as const;

/** @public */
export type PolicyResult = (typeof POLICY_RESULTS)[number];

/**
 * Gravest first. `none` stands for a result whose engine gave no severity.
 *
 * @public
 */
export const POLICY_SEVERITIES = [
  'critical',
  'high',
  'medium',
  'low',
  'info',
  'none',
] as const;

/** @public */
export type PolicySeverity = (typeof POLICY_SEVERITIES)[number];

/**
 * The verdict on a placement or an entity. The first that applies wins, so
 * only `passing` may be shown as clean.
 *
 * @public
 */
export type PolicyStatus =
  /** Results cannot be read now. The counts are the last known, and a zero proves nothing. */
  | 'unavailable'
  /** At least one result is `fail`. */
  | 'failing'
  /** No failure is known, but an engine lists only some of those that it found. */
  | 'unknown'
  /** Nothing fails, but a result is `warn` or `error`. */
  | 'warning'
  /** No cluster of it has a policy engine. */
  | 'no-engine'
  /** It has no result but `skip`, or a `not-evaluated` gap. For an entity also: one of its workloads has none, or it has no workload. */
  | 'not-evaluated'
  | 'passing';

/**
 * Counts of rows, so a fault on ten pods counts once.
 *
 * @public
 */
export interface PolicyCounts {
  results: Record<PolicyResult, number>;
  /** The severities of the `fail` rows. */
  severities: Record<PolicySeverity, number>;
}

/** @public */
export interface PolicyVerdict {
  status: PolicyStatus;
  counts: PolicyCounts;
  /** Not empty when the status is `unavailable` or `unknown`. */
  gaps: Gap[];
}

/** @public */
export interface PolicyPlacement extends ObjectRef, PolicyVerdict {
  environment?: string;
}

/**
 * What one result is about. A check of a whole cluster or namespace has an
 * empty `kind` and `name`.
 *
 * @public
 */
export interface PolicyObject extends ObjectRef {
  environment?: string;
  /** The workload above a Pod, ReplicaSet or Job, or that a Service or custom resource goes with. */
  workload?: { kind: string; name: string };
  /** Those whose images have the finding. */
  containers?: string[];
  /** Set where it differs from the row's. */
  message?: string;
  /** Set when the result comes from a source that cannot be read now. */
  stale?: boolean;
}

/**
 * One rule with one result, on all the objects that share it. Every text in it
 * comes from a cluster: show it as text.
 *
 * @public
 */
export interface PolicyRow {
  /** Unique in its list, and the same from one read to the next. */
  id: string;
  result: PolicyResult;
  severity: PolicySeverity;
  /** Such as `Kyverno`, `Admission policy`, `Gatekeeper`, `Trivy`, `Falco` or `Capstan`. */
  engine: string;
  /** Never empty. For a vulnerability, its id. */
  policy: string;
  rule?: string;
  category?: string;
  /** For a vulnerability: the package that has it. */
  package?: string;
  message?: string;
  /** An http or https address with more about it. */
  url?: string;
  /** The engine's further details, such as `fixedVersion`. At most 16. */
  properties: Record<string, string>;
  /** ISO time of the latest evaluation or event; not of when it was first seen. */
  time?: string;
  /** For an event log such as Falco's: how many entries the row stands for. */
  occurrences?: number;
  /** In the configured order. */
  environments: string[];
  /** The first 20, workloads before their pods. The CSV has all. */
  objects: PolicyObject[];
  objectCount: number;
  /** Set when any of its objects is stale. */
  stale?: boolean;
}

/**
 * Filters that every policy route takes. A blank one filters nothing, and
 * letter case does not matter. A row keeps only the objects that match them
 * all, and has the severity and category of those.
 *
 * @public
 */
export interface PolicyFilters {
  result?: PolicyResult;
  severity?: PolicySeverity;
  environment?: string;
  cluster?: string;
  engine?: string;
  category?: string;
  /** A policy's whole name. */
  policy?: string;
  /** A part of the policy, rule, package or message, or of an object's name. */
  search?: string;
}

/** @public */
export interface PolicyQuery extends PolicyFilters {
  offset?: number;
  /** From 1 to 200. Default: 50. */
  limit?: number;
}

/**
 * Every value among the unfiltered rows, in the order to show them. A count
 * respects the other filters, and may be 0. Past 100 values, the rarest are left out.
 *
 * @public
 */
export interface PolicyFacets {
  results: Facet<PolicyResult>[];
  severities: Facet<PolicySeverity>[];
  environments: Facet[];
  clusters: Facet[];
  engines: Facet[];
  categories: Facet[];
}

/** @public */
export interface PolicyPage<Row extends PolicyRow = PolicyRow> {
  /** By result, then severity, then name. */
  items: Row[];
  /** How many rows match the filters. */
  total: number;
  facets: PolicyFacets;
}

/**
 * The answer of `GET /entities/:kind/:namespace/:name/policy/summary`, for the
 * overview card. Refetch on any signal of the entity's channel, since changes of
 * placements and sources come as `rollout.updated`.
 * All policy routes answer 404 while `capstan.policy.enabled` is false.
 *
 * @public
 */
export interface PolicySummaryResponse extends PolicyVerdict {
  entityRef: string;
  /** By environment, in the configured order. Empty if the entity runs nowhere. */
  placements: PolicyPlacement[];
  /** The three gravest `fail` rows. */
  worst: PolicyRow[];
}

/**
 * The answer of `GET /entities/:kind/:namespace/:name/policy`, which takes a
 * {@link PolicyQuery}. The filters do not change the summary's fields.
 *
 * @public
 */
export interface PolicyResponse extends PolicySummaryResponse, PolicyPage {
  /** The watches of reports and constraints that cover its placements. */
  sources: SourceState[];
}

/**
 * How far an answer about all clusters can be trusted. Changes of all such answers are
 * signalled on `POLICY_CHANNEL`.
 *
 * @public
 */
export interface PolicyCoverage {
  clusters: {
    name: string;
    environment?: string;
    state: 'live' | 'unavailable' | 'no-engine';
  }[];
  gaps: Gap[];
  /** Why whole clusters may be missing. */
  errors: string[];
}

/** @public */
export interface PolicyOverviewQuery extends PolicyQuery {
  /** A team's full ref, or `none` for entities without an owner. */
  owner?: string;
  /** An entity's full ref. */
  entityRef?: string;
  /** Only what the caller or one of the caller's groups owns. */
  mine?: boolean;
}

/**
 * A failure is one `fail` row of one entity, or of a team's other objects.
 *
 * @public
 */
export interface PolicyRank {
  failures: number;
  warnings: number;
  /** Of the failures. */
  severities: Record<PolicySeverity, number>;
  /** How many entities have a failure. */
  entities: number;
}

/**
 * The answer of `GET /policy`, over the entities that the caller may read. It
 * takes a {@link PolicyOverviewQuery}, whose `offset` and `limit` cut both rankings.
 *
 * @public
 */
export interface PolicyOverviewResponse extends PolicyCoverage {
  /** Of the rows that match the filters. */
  counts: PolicyCounts;
  /**
   * How many entities have each status, judged by the placements and results that
   * match the filters. One of which nothing matches is not counted.
   */
  statuses: Record<PolicyStatus, number>;
  /** The entities with a workload that the caller may read, whatever the filters. */
  readable: { entities: number; isAll: boolean };
  /** Those with a failure or a warning, most failures first. */
  policies: (PolicyRank & { engine: string; policy: string })[];
  totalPolicies: number;
  /** Ranked in the same way. `owner` is a full ref, absent for the entities that have none. */
  teams: (PolicyRank & { owner?: string })[];
  totalTeams: number;
  facets: PolicyFacets;
  /** Of the results that belong to no entity and match the filters. Absent if the caller may not read them. */
  unattached?: PolicyCounts;
}

/** @public */
export interface PolicyOverviewRow extends PolicyRow {
  /** Absent for a team's Namespaces, and for objects in them that belong to no entity. */
  entityRef?: string;
  owner?: string;
}

/**
 * The answer of `GET /policy/results`, which takes a {@link PolicyOverviewQuery}:
 * the rows behind a line of a ranking.
 *
 * @public
 */
export interface PolicyResultsResponse
  extends PolicyCoverage, PolicyPage<PolicyOverviewRow> {}

/**
 * The answer of `GET /policy/unattached`, which takes a {@link PolicyQuery}:
 * the results that belong to no entity. It answers 403 without
 * `capstanPolicyUnattachedReadPermission`.
 *
 * @public
 */
export interface UnattachedPolicyResponse extends PolicyCoverage, PolicyPage {}

/**
 * The query of `GET /policy/export.csv`, which answers with an attachment of
 * one line for each object of each matching row. It needs the usual bearer
 * token, so a page must fetch it and save the blob. Past
 * {@link MAX_POLICY_CSV_LINES} it answers 400, and asks for a narrower filter.
 *
 * @public
 */
export interface PolicyExportQuery extends Omit<
  PolicyOverviewQuery,
  'offset' | 'limit'
> {
  /**
   * `entities` has the rows of `GET /policy/results`. Default: `all`, which adds the
   * other unattached results if the caller may read them.
   */
  scope?: 'all' | 'entities' | 'unattached';
}

/** @public */
export const MAX_POLICY_CSV_LINES = 100_000;
