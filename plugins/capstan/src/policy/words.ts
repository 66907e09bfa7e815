import type {
  PolicyCounts,
  PolicyResult,
  PolicySeverity,
  PolicyStatus,
  PolicyVerdict,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  RiAlertLine,
  RiCheckboxCircleLine,
  RiCloseCircleLine,
  RiCloudOffLine,
  RiErrorWarningLine,
  RiEyeOffLine,
  RiPlugLine,
  RiQuestionLine,
  RiSkipForwardLine,
} from '@remixicon/react';
import type { Status } from '../shared/StatusLabel';
import { count, formatNumber } from '../shared/words';

export const RESULTS: Record<PolicyResult, Required<Status>> = {
  fail: { tone: 'danger', icon: RiCloseCircleLine, label: 'Fail' },
  error: { tone: 'warning', icon: RiErrorWarningLine, label: 'Error' },
  warn: { tone: 'warning', icon: RiAlertLine, label: 'Warn' },
  skip: { tone: 'neutral', icon: RiSkipForwardLine, label: 'Skip' },
  pass: { tone: 'success', icon: RiCheckboxCircleLine, label: 'Pass' },
};

export const SEVERITIES: Record<PolicySeverity, string> = {
  critical: 'Critical',
  high: 'High',
  medium: 'Medium',
  low: 'Low',
  info: 'Info',
  none: 'No severity',
};

type ExplainedStatus = Required<Status> & { meaning: string };

export const STATUSES: Record<PolicyStatus, ExplainedStatus> = {
  failing: { ...RESULTS.fail, label: 'Failing', meaning: '' },
  unavailable: {
    tone: 'warning',
    icon: RiCloudOffLine,
    label: 'Unavailable',
    meaning:
      'Results cannot be read now, so there may be failures that are not shown.',
  },
  unknown: {
    tone: 'info',
    icon: RiQuestionLine,
    label: 'Unknown',
    meaning:
      'No failure is listed, but Gatekeeper lists only some of the violations that it found.',
  },
  warning: {
    ...RESULTS.warn,
    label: 'Warnings',
    meaning: 'Nothing fails, but a rule warns or could not be evaluated.',
  },
  'no-engine': {
    tone: 'neutral',
    icon: RiPlugLine,
    label: 'No engine installed',
    meaning:
      'No policy engine checks this component. Results appear once Kyverno, Gatekeeper, Trivy or Falco reports in its cluster.',
  },
  'not-evaluated': {
    tone: 'neutral',
    icon: RiEyeOffLine,
    label: 'Not evaluated',
    meaning:
      'A workload or a policy has not been checked, which is not the same as passing.',
  },
  passing: {
    ...RESULTS.pass,
    label: 'Passing',
    meaning: 'Everything that was evaluated passed.',
  },
};

export const teamName = (owner: string) =>
  owner.replace(/^group:(default\/)?/, '');

/** The status with its count. A status that only a newer backend knows is shown as unknown. */
export function describeVerdict({ status, counts }: PolicyVerdict): Status {
  const { tone, icon, label } = STATUSES[status] ?? STATUSES.unknown;
  const { fail, warn, error } = counts.results;
  const counted: Partial<Record<PolicyStatus, string>> = {
    failing: count(fail, 'failure'),
    warning: count(warn + error, 'warning'),
    unknown: `${label}: Gatekeeper’s list is truncated`,
    unavailable:
      fail > 0 ? `${label}; last had ${count(fail, 'failure')}` : label,
  };
  return { tone, icon, label: counted[status] ?? label };
}

/** "2 critical · 1 high", most severe first. */
export function describeSeverities(severities: PolicyCounts['severities']) {
  return Object.entries(severities)
    .filter(([, amount]) => amount > 0)
    .map(
      ([it, amount]) =>
        `${formatNumber(amount)} ${it === 'none' ? 'unrated' : it}`,
    )
    .join(' · ');
}
