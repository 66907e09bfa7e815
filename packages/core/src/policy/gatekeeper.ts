import {
  identityOf,
  isFields,
  listAt,
  numberAt,
  readSelector,
  stringAt,
  valueAt,
  type KindSpec,
  type Requirement,
} from '../kubernetes';
import { stringsAt, timeAt } from '../kubernetes/text';
import type { Check, Report } from './model';
import { nobodyIn, readSubject, toResultSet } from './subjects';
import { nameAt, proseAt } from './text';

/** @public */
export const CONSTRAINTS_GROUP = 'constraints.gatekeeper.sh';

/**
 * A constraint's `spec.match`. An empty list narrows nothing.
 *
 * @public
 */
export interface ConstraintMatch {
  kinds: { apiGroups: string[]; kinds: string[] }[];
  namespaces: string[];
  excludedNamespaces: string[];
  name?: string;
  scope?: string;
  labelSelector?: Requirement[];
  namespaceSelector?: Requirement[];
}

/**
 * A Gatekeeper constraint. Its results are the violations that it lists.
 *
 * @public
 */
export interface Constraint extends Report {
  match: ConstraintMatch;
  /** What is said of an object that it covers and does not list. */
  pass: Check;
  /** Seconds since 1970, or 0 if no audit has evaluated it. */
  auditedAt: number;
  /** Can be more than are listed. */
  totalViolations: number;
}

function readMatch(raw: unknown): ConstraintMatch {
  return {
    kinds: listAt(raw, 'kinds').map(item => ({
      apiGroups: stringsAt(item, 'apiGroups'),
      kinds: stringsAt(item, 'kinds'),
    })),
    namespaces: stringsAt(raw, 'namespaces'),
    excludedNamespaces: stringsAt(raw, 'excludedNamespaces'),
    name: stringAt(raw, 'name'),
    scope: stringAt(raw, 'scope'),
    labelSelector: readSelector(valueAt(raw, 'labelSelector')),
    namespaceSelector: readSelector(valueAt(raw, 'namespaceSelector')),
  };
}

function checkOf(violation: unknown, pass: Check, fallback: string): Check {
  const action = nameAt(violation, 'enforcementAction') ?? fallback;
  const scoped = stringsAt(violation, 'enforcementActions');
  const actions = action === 'scoped' && scoped.length > 0 ? scoped : [action];
  const isLenient = actions.every(it => it === 'warn' || it === 'dryrun');
  return {
    ...pass,
    result: isLenient ? 'warn' : 'fail',
    message: proseAt(violation, 'message'),
    properties: { enforcementAction: action },
  };
}

/** The audit skips a scoped constraint that does not name it, whatever the status says. */
function isForAudit(raw: unknown): boolean {
  return listAt(raw, 'spec', 'scopedEnforcementActions')
    .flatMap(action => listAt(action, 'enforcementPoints'))
    .map(point => stringAt(point, 'name'))
    .some(name => name === 'audit.gatekeeper.sh' || name === '*');
}

function readConstraint(kind: string, raw: unknown): Constraint {
  const identity = identityOf(raw);
  const pass: Check = {
    result: 'pass',
    severity: 'none',
    engine: 'Gatekeeper',
    policy: identity.name || kind,
    rule: kind,
  };
  const action = nameAt(raw, 'spec', 'enforcementAction') ?? 'deny';
  const audit = timeAt(raw, 'status', 'auditTimestamp');
  const auditedAt = audit ? Math.max(Date.parse(audit) / 1000, 0) : 0;
  const violations = listAt(raw, 'status', 'violations').filter(isFields);
  return {
    ...identity,
    ...toResultSet(
      violations.map(violation => ({
        check: checkOf(violation, pass, action),
        time: auditedAt,
        subjects: [readSubject(violation, '') ?? nobodyIn('')],
      })),
    ),
    match: readMatch(valueAt(raw, 'spec', 'match')),
    pass,
    auditedAt: action !== 'scoped' || isForAudit(raw) ? auditedAt : 0,
    totalViolations:
      numberAt(raw, 'status', 'totalViolations') ?? violations.length,
  };
}

/**
 * The kind that one ConstraintTemplate defines.
 *
 * @public
 */
export function constraintKind(
  kind: string,
  plural: string,
): KindSpec<Constraint> {
  return {
    kind,
    group: CONSTRAINTS_GROUP,
    versions: ['v1beta1', 'v1', 'v1alpha1'],
    plural,
    namespaced: false,
    optional: true,
    project: raw => readConstraint(kind, raw),
  };
}
