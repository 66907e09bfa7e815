import {
  clusterKindNamed,
  identityOf,
  isFields,
  kindNamed,
  listAt,
  numberAt,
  valueAt,
  type KindSpec,
} from '../kubernetes';
import { readCheck } from './checks';
import type { Report, Subject } from './model';
import {
  nobodyIn,
  ownerAt,
  readSubject,
  resultSharer,
  selectorAt,
  toResultSet,
} from './subjects';
import { nameAt, secondsAt } from './text';

const ENGINE_LABELS = [
  'policy.kubernetes.io/engine',
  'app.kubernetes.io/managed-by',
  'app.kubernetes.io/created-by',
];
const MAX_SECOND_OF_MINUTE = 60;
/** Most checks are passes of a few rules, with the same message. */
const POOLED_CHECKS = 500;
const YEAR_10000 = 253_402_300_800;

function scopeOf(raw: unknown, within: string): Subject {
  return (
    readSubject(valueAt(raw, 'scope'), within) ??
    selectorAt(raw, 'scopeSelector', within) ??
    ownerAt(raw, within) ??
    nobodyIn(within)
  );
}

function subjectsOf(result: unknown, within: string, scope: Subject) {
  const named = listAt(result, 'resources').map(
    resource => readSubject(resource, within) ?? nobodyIn(within),
  );
  return named.length > 0
    ? named
    : [selectorAt(result, 'resourceSelector', within) ?? scope];
}

/** When a Falco event happened, if its rule's output has that field. */
function eventTimeOf(result: unknown): number {
  const fields = valueAt(result, 'properties');
  const nanoseconds = nameAt(fields, 'evt.time') ?? '';
  return /^\d{19}$/.test(nanoseconds)
    ? Number(nanoseconds.slice(0, -9))
    : Math.floor(secondsAt(fields, 'evt.time.iso8601'));
}

/**
 * The nanoseconds are left out, as producers write nonsense there. Falcosidekick
 * gives the second of the minute as `seconds`, which is no time.
 */
function timeOf(result: unknown): number {
  const seconds = Math.floor(numberAt(result, 'timestamp', 'seconds') ?? 0);
  return seconds > MAX_SECOND_OF_MINUTE && seconds < YEAR_10000
    ? seconds
    : eventTimeOf(result);
}

/** A report's `summary` is not read, since it need not match the results. */
export function readReport(raw: unknown): Report {
  const identity = identityOf(raw);
  const scope = scopeOf(raw, identity.namespace);
  const source =
    nameAt(raw, 'source') ??
    ENGINE_LABELS.map(key => nameAt(raw, 'metadata', 'labels', key)).find(
      Boolean,
    );
  const results = listAt(raw, 'results')
    .filter(isFields)
    .map(result => ({
      check: readCheck(result, source),
      time: timeOf(result),
      subjects: subjectsOf(result, identity.namespace, scope),
    }));
  return { ...identity, ...toResultSet(results) };
}

/** The kinds of the Policy working group and of OpenReports. */
export function reportKinds(): KindSpec<Report>[] {
  const share = resultSharer(POOLED_CHECKS);
  // Each engine's CRD serves v1alpha2, and few can convert between versions.
  const versions = ['v1alpha2', 'v1beta1', 'v1alpha1'];
  return [
    kindNamed('wgpolicyk8s.io', 'PolicyReport', ...versions),
    clusterKindNamed('wgpolicyk8s.io', 'ClusterPolicyReport', ...versions),
    kindNamed('openreports.io', 'Report', 'v1alpha1'),
    clusterKindNamed('openreports.io', 'ClusterReport', 'v1alpha1'),
  ].map(spec => ({ ...spec, project: readReport, offHeap: true, share }));
}
