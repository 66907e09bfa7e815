import {
  POLICY_SEVERITIES,
  type PolicySeverity,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  identityOf,
  isFields,
  kindNamed,
  listAt,
  numberAt,
  stringsAt,
  valueAt,
  type KindSpec,
} from '../kubernetes';
import { TRIVY, UNNAMED_POLICY, VULNERABILITY_SCAN } from './checks';
import type { Check, Report, Subject } from './model';
import {
  nobodyIn,
  ownerAt,
  readSubject,
  resultSharer,
  toResultSet,
} from './subjects';
import { bounded, httpUrl, nameAt, proseAt, secondsAt, wordAt } from './text';

/** An old image can have thousands. The gravest are kept, and the rest counted. */
const MAX_FINDINGS = 500;
/**
 * Images share their base layers, and so most of their vulnerabilities. These
 * reports stay on the heap, where sharing makes them far smaller than as bytes.
 */
const POOLED_CHECKS = 20_000;
/** A report can be a megabyte long. */
const PAGE_SIZE = 20;

/** One type of report. Its rows are named as the PolicyReport adapter's, so that the two merge. */
interface Scan {
  name: string;
  list: string;
  read(item: unknown): Omit<Check, 'engine' | 'severity'>;
}

const severityOf = (item: unknown): PolicySeverity =>
  wordAt(POLICY_SEVERITIES, item, 'severity') ?? 'none';

const vulnerabilities: Scan = {
  name: VULNERABILITY_SCAN,
  list: 'vulnerabilities',
  read: item => ({
    result: ['critical', 'high'].includes(severityOf(item)) ? 'fail' : 'warn',
    policy: nameAt(item, 'vulnerabilityID') ?? UNNAMED_POLICY,
    category: VULNERABILITY_SCAN,
    package: nameAt(item, 'resource'),
    message: nameAt(item, 'title'),
    url: httpUrl(nameAt(item, 'primaryLink')),
    properties: bounded({
      installedVersion: nameAt(item, 'installedVersion') ?? '',
      fixedVersion: nameAt(item, 'fixedVersion') ?? '',
      score: String(numberAt(item, 'score') ?? ''),
    }),
  }),
};

/** `match` quotes the line that holds the secret, and is never read. */
const secrets: Scan = {
  name: 'Secret Scan',
  list: 'secrets',
  read: item => ({
    result: 'fail',
    policy: nameAt(item, 'title') ?? UNNAMED_POLICY,
    rule: nameAt(item, 'ruleID'),
    category: nameAt(item, 'category'),
    message: `The image holds a secret in ${nameAt(item, 'target') ?? 'a file'}.`,
  }),
};

const audit = (name: string): Scan => ({
  name,
  list: 'checks',
  read(item) {
    const rule = nameAt(item, 'checkID');
    const text = stringsAt(item, 'messages').join('\n');
    return {
      result: valueAt(item, 'success') === true ? 'pass' : 'fail',
      policy: nameAt(item, 'title') ?? rule ?? UNNAMED_POLICY,
      rule,
      category: nameAt(item, 'category'),
      message: proseAt({ text }, 'text') ?? proseAt(item, 'description'),
      properties: bounded({ remediation: nameAt(item, 'remediation') ?? '' }),
    };
  },
});

const SCANS: [string, Scan][] = [
  ['VulnerabilityReport', vulnerabilities],
  ['ExposedSecretReport', secrets],
  ['ConfigAuditReport', audit('Configuration Audit')],
  ['RbacAssessmentReport', audit('RBAC Assessment')],
  ['InfraAssessmentReport', audit('Infrastructure Assessment')],
];

const rankOf = ({ result, severity }: Check) =>
  result === 'pass'
    ? POLICY_SEVERITIES.length
    : POLICY_SEVERITIES.indexOf(severity);

function checksOf(scan: Scan, report: unknown): Check[] {
  const ofScan = (result: Check['result'], message: string): Check => ({
    result,
    severity: 'none',
    engine: TRIVY,
    policy: scan.name,
    category: scan.name,
    message,
  });
  const checks = listAt(report, scan.list)
    .filter(isFields)
    .map(item => ({
      ...scan.read(item),
      engine: TRIVY,
      severity: severityOf(item),
    }))
    .sort((a, b) => rankOf(a) - rankOf(b));
  if (checks.length === 0) {
    // Trivy lists only what is wrong, so the evidence of a pass is a summary of zeros.
    const summary = valueAt(report, 'summary');
    return isFields(summary) && !Object.values(summary).some(Boolean)
      ? [ofScan('pass', 'Nothing was found.')]
      : [ofScan('error', 'The report holds no results.')];
  }
  const rest = checks.splice(MAX_FINDINGS).filter(it => it.result !== 'pass');
  if (rest.length === 0) return checks;
  const message = `${rest.length} more findings are only in Trivy's own report.`;
  const [{ result, severity }] = rest;
  return [...checks, { ...ofScan(result, message), severity }];
}

function subjectOf(raw: unknown, within: string): Subject {
  const marked = (key: string) =>
    // A name that is no valid label value is an annotation.
    nameAt(raw, 'metadata', 'labels', `trivy-operator.${key}`) ??
    nameAt(raw, 'metadata', 'annotations', `trivy-operator.${key}`);
  const named = {
    kind: marked('resource.kind'),
    name: marked('resource.name'),
  };
  const subject =
    ownerAt(raw, within) ?? readSubject(named, within) ?? nobodyIn(within);
  return { ...subject, container: marked('container.name') };
}

function readScan(scan: Scan, raw: unknown): Report {
  const identity = identityOf(raw);
  const report = valueAt(raw, 'report');
  const subjects = [subjectOf(raw, identity.namespace)];
  const time = secondsAt(report, 'updateTimestamp');
  const results = checksOf(scan, report).map(check => ({
    check,
    time,
    subjects,
  }));
  return { ...identity, ...toResultSet(results) };
}

/** The reports of Trivy Operator that hold findings. */
export function trivyKinds(): KindSpec<Report>[] {
  const share = resultSharer(POOLED_CHECKS);
  return SCANS.flatMap(([kind, scan]) =>
    (scan === secrets ? [kind] : [kind, `Cluster${kind}`]).map(name => ({
      ...kindNamed('aquasecurity.github.io', name, 'v1alpha1'),
      namespaced: name === kind,

      maxPageSize: scan === vulnerabilities ? PAGE_SIZE : undefined,
      project: raw => readScan(scan, raw),
      share,
    })),
  );
}
