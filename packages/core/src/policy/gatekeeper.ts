import {
  clusterKindNamed,
  generationOf,
  identityOf,
  isFields,
  listAt,
  numberAt,
  readSelector,
  stringAt,
  stringsAt,
  valueAt,
  type KindSpec,
} from '../kubernetes';
import { loadErrorOf } from './gatekeeperSetup';
import type { Check } from './model';
import { namespaceOf, nobodyIn, readSubject, toResultSet } from './subjects';
import { nameAt, proseAt, secondsAt } from './text';

export const CONSTRAINTS_GROUP = 'constraints.gatekeeper.sh';

export const GATEKEEPER = 'Gatekeeper';

/** A constraint's `spec.match`. An empty list narrows nothing. */
export type ConstraintMatch = ReturnType<typeof readMatch>;

function readMatch(raw: unknown) {
  return {
    kinds: listAt(raw, 'kinds').map(item => ({
      apiGroups: stringsAt(item, 'apiGroups'),
      kinds: stringsAt(item, 'kinds'),
    })),
    namespaces: stringsAt(raw, 'namespaces'),
    excludedNamespaces: stringsAt(raw, 'excludedNamespaces'),
    name: stringAt(raw, 'name'),
    scope: stringAt(raw, 'scope'),
    source: stringAt(raw, 'source'),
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

/** When it was made, or its spec was last written. */
function writtenAt(raw: unknown): number {
  const writes = listAt(raw, 'metadata', 'managedFields')
    .filter(entry => valueAt(entry, 'fieldsV1', 'f:spec'))
    .map(entry => secondsAt(entry, 'time'));
  return Math.max(secondsAt(raw, 'metadata', 'creationTimestamp'), ...writes);
}

/** Whether the pods that audit have taken in this generation. */
function isLoaded(raw: unknown): boolean {
  const generation = generationOf(raw);
  return listAt(raw, 'status', 'byPod')
    .filter(pod => stringsAt(pod, 'operations').includes('audit'))
    .every(
      pod =>
        valueAt(pod, 'enforced') === true &&
        (numberAt(pod, 'observedGeneration') ?? generation) >= generation,
    );
}

/** A Gatekeeper constraint. Its results are the violations that it lists. */
export type Constraint = ReturnType<typeof readConstraint>;

function readConstraint(kind: string, raw: unknown, scope?: string[]) {
  const identity = identityOf(raw);
  const pass: Check = {
    result: 'pass',
    severity: 'none',
    engine: GATEKEEPER,
    policy: identity.name || kind,
    rule: kind,
  };
  const action = nameAt(raw, 'spec', 'enforcementAction') ?? 'deny';
  // An audit ends by stamping every constraint with its start, evaluated or not.
  const stamp = secondsAt(raw, 'status', 'auditTimestamp');
  const violations = listAt(raw, 'status', 'violations').filter(isFields);
  return {
    ...identity,
    ...toResultSet(
      violations.flatMap(violation => {
        const subject = readSubject(violation, '') ?? nobodyIn('');
        if (scope && !scope.includes(namespaceOf(subject))) return [];
        const check = checkOf(violation, pass, action);
        return { check, time: stamp, subjects: [subject] };
      }),
    ),
    match: readMatch(valueAt(raw, 'spec', 'match')),
    /** The result of an object that the constraint covers and does not list. */
    pass,
    /** False if it is scoped to admission alone. */
    isForAudit: action !== 'scoped' || isForAudit(raw),
    /** Seconds since 1970, or 0 if no audit has evaluated it as it is now. */
    auditedAt: writtenAt(raw) < stamp && isLoaded(raw) ? stamp : 0,
    /** Why Gatekeeper has not loaded it. */
    error: loadErrorOf(raw),
    listedViolations: violations.length,
    /** May be more than `listedViolations`. */
    totalViolations:
      numberAt(raw, 'status', 'totalViolations') ?? violations.length,
  };
}

/**
 * The kind that one ConstraintTemplate defines. Given namespaces, it keeps only
 * the violations in them.
 */
export function constraintKind(
  kind: string,
  plural: string,
  namespaces?: string[],
): KindSpec<Constraint> {
  return {
    ...clusterKindNamed(CONSTRAINTS_GROUP, kind, 'v1beta1', 'v1', 'v1alpha1'),
    plural,
    project: raw => readConstraint(kind, raw, namespaces),
  };
}
