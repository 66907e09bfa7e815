import {
  identityOf,
  kindNamed,
  stringAt,
  stringMapAt,
  timeAt,
  type KubeObject,
  type ProviderKind,
} from '../../extensions/providerApi';
import { canaryKind } from './canary';
import { safeText } from './safeText';

/** What an Event says. Flagger gives all of them the reason `Synced`, so only its words tell. */
export type Report =
  | { type: 'started' | 'ended' | 'awaits-traffic-gate' }
  | { type: 'failed-check' | 'unready' | 'error'; text: string }
  | { type: 'rolled-back'; text: string; failedChecks?: number };

export interface CanaryEvent extends KubeObject {
  owner: { kind: string; name: string; uid: string };
  /** When it last happened. */
  at: string;
  report: Report;
}

const MAX_TEXT_LENGTH = 300;
/** Kubernetes puts this before the message when it merges many that differ. */
const COMBINED = '(combined from similar events): ';

/**
 * A webhook's error quotes its address or its answer, which may repeat the
 * metadata that it was sent. So none of it is kept, and it only picks one of these.
 */
const WEBHOOK_CAUSES: [RegExp, string][] = [
  [/giving up .*(Timeout|deadline exceeded)/, 'it did not answer in time'],
  [/giving up .*no such host/, 'its host is not known'],
  [/giving up .*connection refused/, 'its host refused the connection'],
  [/giving up after \d+ attempt\(s\):/, 'it could not be reached'],
  [/giving up after \d+ attempt\(s\)$/, 'it answered with a server error'],
];

function failedWebhook([, name, error]: string[]): Report {
  const cause = WEBHOOK_CAUSES.find(([pattern]) => pattern.test(error))?.[1];
  const text = `The webhook ${name} failed${cause ? `: ${cause}` : ''}`;
  return { type: 'failed-check', text };
}

/** The first that matches counts. */
const WARNINGS: [RegExp, (match: string[]) => Report | undefined][] = [
  [/^Canary failed!/, () => ({ type: 'ended' })],
  [
    /^Halt \S+ advancement (?:pre-rollout|external) check (.*?) failed(.*)/s,
    failedWebhook,
  ],
  [
    /^Halt \S+ advancement waiting for traffic increase approval/,
    () => ({ type: 'awaits-traffic-gate' }),
  ],
  // The Canary's own status tells of these.
  [
    /^Halt \S+ advancement waiting for |^Promotion of |^Setting canaryAnalysis|is not supported when using the kubernetes provider$/,
    () => undefined,
  ],
  [
    /^Halt (?:\S+ )?advancement ((?:success rate|request duration|no values found|.* \S+ [<>] \S+$).*)/s,
    ([, text]) => ({ type: 'failed-check', text }),
  ],
  [
    /^(?:(?:Prometheus|Metric) query failed|Metric template |Error building Prometheus).*/s,
    ([text]) => ({ type: 'failed-check', text }),
  ],
  [
    /^Rolling back \S+ failed checks threshold reached (\d{1,9})/,
    ([, count]) => ({
      type: 'rolled-back',
      text: `after ${count} failed ${count === '1' ? 'check' : 'checks'}`,
      failedChecks: Number(count),
    }),
  ],
  [
    /^Rolling back \S+ manual webhook invoked/,
    () => ({ type: 'rolled-back', text: 'as a rollback webhook asked' }),
  ],
  [
    /^(canary )?(?:\w+ ){0,2}\S+ not ready\b/,
    ([, isCanary]) => ({
      type: 'unready',
      text: `as the ${isCanary ? 'canary' : 'primary'}'s pods did not become ready in time`,
    }),
  ],
  // Whatever else speaks of a webhook may quote it.
  [/^Halt |^Post-rollout |^Rollback |giving up after/, () => undefined],
  [/.+/s, ([text]) => ({ type: 'error', text })],
];

export function reportOf(type: string, message: string): Report | undefined {
  const start = message.startsWith(COMBINED) ? COMBINED.length : 0;
  const words = message.slice(start, start + 1000);
  if (words.startsWith('New revision detected!')) return { type: 'started' };
  if (words.startsWith('Promotion completed!')) return { type: 'ended' };
  if (type !== 'Warning') return undefined;
  const [pattern, read] = WARNINGS.find(([it]) => it.test(words)) ?? [];
  const report = read?.(pattern?.exec(words) ?? []);
  return report && 'text' in report
    ? { ...report, text: safeText(report.text, MAX_TEXT_LENGTH) }
    : report;
}

export const canaryEventKind: ProviderKind<CanaryEvent> = {
  ...kindNamed('', 'Event', 'v1'),
  onlyWith: canaryKind,
  fieldSelector: `involvedObject.apiVersion=${canaryKind.group}/${canaryKind.versions[0]},involvedObject.kind=Canary,reason=Synced`,
  discretionary: true,
  offHeap: true,
  owned: true,
  project(raw) {
    const { kind, name, uid } = stringMapAt(raw, 'involvedObject');
    const at = timeAt(raw, 'lastTimestamp');
    const report = reportOf(
      stringAt(raw, 'type') ?? '',
      stringAt(raw, 'message') ?? '',
    );
    if (!uid || !at || !report) return undefined;
    return { at, report, owner: { kind, name, uid }, ...identityOf(raw) };
  },
};
