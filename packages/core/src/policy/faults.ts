import {
  POLICY_RESULTS,
  POLICY_SEVERITIES,
  type PolicySeverity,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { SetMap } from '../collections';
import { compareText } from '../kubernetes';
import type { Check, Finding } from './model';

/**
 * The findings that make one row: one rule with one result. Messages are no
 * part of its key, since they differ between a workload and its pods.
 */
export interface Fault extends Pick<
  Check,
  'result' | 'severity' | 'engine' | 'policy' | 'rule' | 'category' | 'package'
> {
  key: string;
  findings: Finding[];
}

const policyKey = ({ engine, policy }: Check) => `${policy}\n${engine}`;
const keyOf = (check: Check, rule = '') =>
  `${policyKey(check)}\n${rule}\n${check.package ?? ''}\n${check.result}`;

const severityRank = (severity: PolicySeverity) =>
  POLICY_SEVERITIES.indexOf(severity);

/** Failures first, and the most severe of them first. */
export const gravestFirst = (
  a: Pick<Check, 'result' | 'severity'>,
  b: typeof a,
) =>
  POLICY_RESULTS.indexOf(a.result) - POLICY_RESULTS.indexOf(b.result) ||
  severityRank(a.severity) - severityRank(b.severity);

export const compareFaults = (a: Fault, b: Fault): number =>
  gravestFirst(a, b) || compareText(a.key, b.key);

/** Gives a cut rule its whole name, if just one rule of its policy begins so. */
function ruleCompleter(checks: Check[]): (check: Check) => string | undefined {
  if (!checks.some(check => check.isRuleCut)) return check => check.rule;
  const rules = new SetMap<string>();
  for (const check of checks) rules.add(policyKey(check), check.rule ?? '');
  return check => {
    if (!check.isRuleCut) return check.rule;
    const candidates = [...rules.values(policyKey(check))].filter(rule =>
      rule.startsWith(check.rule!),
    );
    const longest = candidates.reduce((a, b) => (b.length > a.length ? b : a));
    return candidates.every(rule => longest.startsWith(rule))
      ? longest
      : check.rule;
  };
}

/** Keeps the gravest severity and the first category by name, whatever the order of the checks. */
function mergeCheck(fault: Fault, { severity, category }: Check): void {
  if (severityRank(severity) < severityRank(fault.severity))
    fault.severity = severity;
  if (category && category < (fault.category ?? `${category}.`))
    fault.category = category;
}

/** A fault reduced to some of its findings, with their severity and category. */
export function narrowed(fault: Fault, findings: Finding[]): Fault {
  if (findings.length === fault.findings.length) return fault;
  const part: Fault = {
    ...fault,
    severity: 'none',
    category: undefined,
    findings,
  };
  for (const { check } of findings) mergeCheck(part, check);
  return part;
}

function join(faults: Map<string, Fault>, check: Check, rule?: string): Fault {
  const key = keyOf(check, rule);
  const { result, severity, engine, policy, category } = check;
  const fault = faults.get(key) ?? {
    key,
    result,
    severity,
    engine,
    policy,
    rule,
    category,
    package: check.package,
    findings: [],
  };
  faults.set(key, fault);
  mergeCheck(fault, check);
  return fault;
}

/** Groups findings into rows, in the order to show them. */
export function faultsOf(findings: readonly Finding[]): Fault[] {
  const checks = [...new Set(findings.map(({ check }) => check))];
  const ruleOf = ruleCompleter(checks);
  const faults = new Map<string, Fault>();
  const byCheck = new Map(
    checks.map(check => [check, join(faults, check, ruleOf(check))]),
  );
  for (const finding of findings)
    byCheck.get(finding.check)!.findings.push(finding);
  return [...faults.values()].sort(compareFaults);
}
