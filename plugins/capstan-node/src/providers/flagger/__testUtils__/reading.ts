import { canaryKind } from '../canary';
import { canaryEventKind } from '../events';
import { flaggerProvider } from '../provider';

/** An ISO time, so many seconds into the test's day. */
export const at = (seconds: number) =>
  new Date(Date.UTC(2026, 0, 1, 0, 0, seconds)).toISOString();

export const workload = (name: string, image: string, status = {}) => ({
  cluster: 'staging',
  namespace: 'shop',
  group: 'apps',
  kind: 'Deployment',
  name,
  uid: name,
  labels: {},
  annotations: {},
  status: {
    images: [image],
    health: 'healthy',
    replicas: { ready: 2, desired: 2 },
    update: { updated: 2, desired: 2, old: 0 },
    ...status,
  },
});

export const AT_ZERO = { replicas: { ready: 0, desired: 0 } };

/** A Canary that entered its phase at second 100. */
export const canary = (status = {}, spec = {}) => ({
  metadata: { namespace: 'shop', name: 'web', uid: 'canary' },
  spec: {
    provider: 'istio',
    targetRef: { kind: 'Deployment', name: 'web' },
    analysis: { stepWeight: 25, maxWeight: 50, threshold: 3 },
    ...spec,
  },
  status: {
    lastAppliedSpec: 'new',
    lastPromotedSpec: 'old',
    lastTransitionTime: at(100),
    conditions: [
      {
        type: 'Promoted',
        lastTransitionTime: at(100),
        lastUpdateTime: at(100),
      },
    ],
    ...status,
  },
});

export const event = (second: number, message: string, type = 'Warning') => ({
  metadata: { namespace: 'shop', name: `web.${second}` },
  involvedObject: { kind: 'Canary', name: 'web', uid: 'canary' },
  lastTimestamp: at(second),
  type,
  message,
});

/** All that the provider says of a Canary. A `primary` of null is missing. */
export function read(raw: unknown, given = {}) {
  const {
    target = workload('web', 'web:2'),
    primary = workload('web-primary', 'web:1'),
    events = [],
    replicaSets = {},
  } = given;
  const objects = {
    replicaSetsOf: ({ uid }) => replicaSets[uid],
    ownedBy: () => events.flatMap(it => canaryEventKind.project(it) ?? []),
  };
  const steered = { ...target, primary: primary ?? undefined };
  const args = [canaryKind.project(raw), steered, objects];
  return {
    ...flaggerProvider.status(...args),
    ...flaggerProvider.read(...args),
  };
}

export const labelsOf = ({ rollout }) => rollout.steps.map(it => it.label);
