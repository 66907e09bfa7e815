import {
  POLICY_RESULTS,
  POLICY_SEVERITIES,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { stringMapAt, type StringMap } from '../kubernetes';
import type { Check } from './model';
import { bounded, httpUrl, nameAt, proseAt, wordAt } from './text';

export const FALCO = 'Falco';
export const TRIVY = 'Trivy';
export const VULNERABILITY_SCAN = 'Vulnerability Scan';
export const UNNAMED_POLICY = 'Unnamed policy';

const ENGINES: [RegExp, string][] = [
  [/^kyverno/i, 'Kyverno'],
  [/^(validating|mutating)AdmissionPolicy$/i, 'Admission policy'],
  [/^trivy/i, TRIVY],
  [/^falco/i, FALCO],
  [/^gatekeeper/i, 'Gatekeeper'],
  [/^kube-?bench/i, 'kube-bench'],
];
const AUTOGEN_PREFIX = /^autogen-(cronjob-)?/;
/** Kyverno cuts the name of a generated rule here. */
const MAX_RULE_LENGTH = 63;
const VULNERABILITY_ID = /^(CVE|GHSA)-/i;
const SECRET_SCAN = /^trivy.*secret/i;

function engineOf(source: string | undefined): string {
  if (!source) return 'Unknown';
  return ENGINES.find(([pattern]) => pattern.test(source))?.[1] ?? source;
}

function ruleOf(raw: unknown): Pick<Check, 'rule' | 'isRuleCut'> {
  const name = nameAt(raw, 'rule');
  const rule = name?.replace(AUTOGEN_PREFIX, '') || name;
  const isCut = rule !== name && name?.length === MAX_RULE_LENGTH;
  return { rule, isRuleCut: isCut || undefined };
}

type Naming = Partial<
  Pick<Check, 'policy' | 'category' | 'package' | 'message'>
>;

function namingOf(raw: unknown, details: StringMap, source = ''): Naming {
  const policy = nameAt(raw, 'policy');
  const category = nameAt(raw, 'category');
  // Trivy's adapter gives the line that holds a secret as the message.
  const message = SECRET_SCAN.test(source)
    ? undefined
    : proseAt(raw, 'message');
  // Trivy's first adapter puts the title in `policy` and the package in `category`.
  const id = nameAt(details, 'VulnerabilityID');
  if (id) {
    return {
      policy: id,
      category: VULNERABILITY_SCAN,
      package: category,
      message: message ?? policy,
    };
  }
  const isVulnerability =
    /vulnerab/i.test(source) || VULNERABILITY_ID.test(policy ?? '');
  return {
    policy,
    category: category ?? nameAt(details, 'category'),
    package: isVulnerability
      ? (nameAt(details, 'resource') ?? nameAt(details, 'pkgName'))
      : undefined,
    message,
  };
}

/** Reads one item of a report's `results`, in any version. */
export function readCheck(raw: unknown, reportSource?: string): Check {
  const details = {
    ...stringMapAt(raw, 'data'),
    ...stringMapAt(raw, 'properties'),
  };
  const { primaryLink, PrimaryURL, ...properties } = details;
  const source = nameAt(raw, 'source') ?? reportSource;
  const naming = namingOf(raw, details, source);
  return {
    result:
      wordAt(POLICY_RESULTS, raw, 'result') ??
      wordAt(POLICY_RESULTS, raw, 'status') ??
      // A vulnerability is listed only because it was found.
      (naming.package ? 'fail' : 'error'),
    severity:
      wordAt(POLICY_SEVERITIES, raw, 'severity') ??
      wordAt(POLICY_SEVERITIES, details, 'severity') ??
      'none',
    engine: engineOf(source),
    ...naming,
    policy: naming.policy ?? UNNAMED_POLICY,
    ...ruleOf(raw),
    url: httpUrl(primaryLink ?? PrimaryURL),
    properties: bounded(properties),
  };
}
