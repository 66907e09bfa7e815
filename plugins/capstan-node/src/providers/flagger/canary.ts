import {
  findCondition,
  identityOf,
  kindNamed,
  listAt,
  stringAt,
  stringMapAt,
  timeAt,
  valueAt,
  type KindSpec,
  type SteeringObject,
  type WorkloadName,
} from '../../extensions/providerApi';
import { analysisOf, countAt, hasRouter, planOf, type Plan } from './plan';
import { safeText } from './safeText';

/** The kinds of which Flagger makes a primary. It also takes a Service, which has no pods. */
export const TARGET_KINDS = ['Deployment', 'DaemonSet'].map(kind => ({
  group: 'apps',
  kind,
}));

export type GateType =
  'confirm-rollout' | 'confirm-traffic-increase' | 'confirm-promotion';

export interface Canary extends SteeringObject {
  target?: WorkloadName;
  isSuspended: boolean;
  isDeleted: boolean;
  hasRouter: boolean;
  plan: Plan;
  threshold: number;
  /** Only names are kept of webhooks, since their addresses and metadata can hold credentials. */
  gates: Record<GateType, string[]>;
  checks: string[];

  phase?: string;
  weight: number;
  iterations: number;
  failedChecks: number;
  /** Hashes of the target's pod template: as Flagger last saw it, and as it last promoted it. */
  appliedHash?: string;
  promotedHash?: string;
  /** Whether a change of a ConfigMap or Secret starts a run too. */
  tracksConfig: boolean;
  /** When the run began or, once it is over, when it ended. */
  since?: string;
  /** When it entered its phase. */
  enteredAt?: string;
  /** When the run last moved. */
  movedAt?: string;
}

const MAX_NAMES = 50;
const MAX_NAME_LENGTH = 100;

const nameAt = (root: unknown, ...path: string[]) => {
  const text = stringAt(root, ...path);
  return text && safeText(text, MAX_NAME_LENGTH);
};

const namesOf = (items: unknown[]) =>
  items.slice(0, MAX_NAMES).map(it => nameAt(it, 'name') ?? 'unnamed');

function targetOf(raw: unknown): WorkloadName | undefined {
  // Flagger ignores the reference's apiVersion for these kinds.
  const { kind, name } = stringMapAt(raw, 'spec', 'targetRef');
  const known = TARGET_KINDS.find(it => it.kind === kind);
  return known && name ? { ...known, name } : undefined;
}

function project(raw: unknown): Canary {
  const analysis = analysisOf(raw);
  const hooks = (type: string) =>
    namesOf(
      listAt(analysis, 'webhooks').filter(
        it => (stringAt(it, 'type') ?? 'rollout') === type,
      ),
    );
  const status = valueAt(raw, 'status');
  const phase = nameAt(status, 'phase');
  const appliedHash = nameAt(status, 'lastAppliedSpec');
  const promotedHash = nameAt(status, 'lastPromotedSpec');
  const promoted = findCondition(raw, 'Promoted');
  return {
    ...identityOf(raw),
    resourceVersion: stringAt(raw, 'metadata', 'resourceVersion') ?? '',
    target: targetOf(raw),
    isSuspended: valueAt(raw, 'spec', 'suspend') === true,
    isDeleted: Boolean(timeAt(raw, 'metadata', 'deletionTimestamp')),
    hasRouter: hasRouter(raw),
    plan: planOf(raw),
    threshold: countAt(analysis, 'threshold') || 1,
    gates: {
      'confirm-rollout': hooks('confirm-rollout'),
      'confirm-traffic-increase': hooks('confirm-traffic-increase'),
      'confirm-promotion': hooks('confirm-promotion'),
    },
    checks: [
      ...hooks('pre-rollout'),
      ...hooks('rollout'),
      ...namesOf(listAt(analysis, 'metrics')),
    ],
    phase,
    weight: countAt(status, 'canaryWeight'),
    iterations: countAt(status, 'iterations'),
    failedChecks: countAt(status, 'failedChecks'),
    appliedHash,
    promotedHash,
    tracksConfig: Object.keys(stringMapAt(status, 'trackedConfigs')).length > 0,
    since: timeAt(promoted, 'lastTransitionTime'),
    enteredAt: timeAt(promoted, 'lastUpdateTime'),
    // After a failure Flagger writes this at every interval, which is news only after a revert.
    movedAt:
      phase === 'Failed' && appliedHash !== promotedHash
        ? undefined
        : timeAt(status, 'lastTransitionTime'),
  };
}

export const canaryKind: KindSpec<Canary> = {
  ...kindNamed('flagger.app', 'Canary', 'v1beta1'),
  plural: 'canaries',
  project,
};
