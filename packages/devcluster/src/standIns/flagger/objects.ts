import { createHash, randomUUID } from 'node:crypto';
import type { KubeObject } from '../../kubernetes/objects';
import type { Readiness } from './decide';
import {
  type Canary,
  type CanaryStatus,
  type Deployment,
  FLAGGER_API,
  targetOf,
} from './model';

const SELECTOR_LABELS = ['app', 'name', 'app.kubernetes.io/name'];
const CONDITIONS: Record<string, string> = {
  Initialized: 'True',
  Succeeded: 'True',
  Failed: 'False',
};

export const hashOf = (value: unknown) =>
  createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 10);

const now = () => new Date().toISOString().replace(/\.\d+/, '');

const withoutFlux = (map: Record<string, string> = {}) =>
  Object.fromEntries(
    Object.entries(map).filter(([key]) => !key.includes('toolkit.fluxcd.io')),
  );

const referenceTo = ({ metadata: { name, uid } }: Canary) => ({
  apiVersion: FLAGGER_API,
  kind: 'Canary',
  name,
  uid,
});

const ownedBy = (canary: Canary, name: string) => ({
  name,
  namespace: canary.metadata.namespace,
  ownerReferences: [{ ...referenceTo(canary), controller: true }],
});

function selectorOf({ metadata, spec }: Deployment, suffix = '') {
  const { matchLabels } = spec.selector;
  const key = SELECTOR_LABELS.find(it => it in matchLabels);
  if (key) return { [key]: matchLabels[key] + suffix };
  throw new RangeError(
    `The selector of ${metadata.name} needs one of ${SELECTOR_LABELS.join(', ')}`,
  );
}

export function readinessOf(canary: Canary, deployment: Deployment): Readiness {
  const { metadata, spec, status = {} } = deployment;
  if (status.observedGeneration !== metadata.generation) return 'coming';
  // A Deployment that is scaled up from zero trips no deadline of its own.
  const deadlineMs = (canary.spec.progressDeadlineSeconds ?? 600) * 1000;
  const isStuck = status.conditions?.some(
    ({ reason, lastUpdateTime }) =>
      reason === 'ProgressDeadlineExceeded' ||
      (reason === 'MinimumReplicasUnavailable' &&
        Date.parse(lastUpdateTime) + deadlineMs < Date.now()),
  );
  if (isStuck) return 'stuck';
  const { replicas, updatedReplicas, availableReplicas } = status;
  const counts = [replicas, updatedReplicas, availableReplicas];
  return counts.every((it = 0) => it === spec.replicas) ? 'ready' : 'coming';
}

/** A copy of the target. Only the first one has the target's annotations. */
export function primaryOf(
  canary: Canary,
  target: Deployment,
  { isFirst }: { isFirst: boolean },
): KubeObject {
  const labels = selectorOf(target, '-primary');
  const { replicas, template } = target.spec;
  const { name } = targetOf(canary, '-primary').metadata;
  const { 'deployment.kubernetes.io/revision': _, ...annotations } =
    withoutFlux(target.metadata.annotations);
  return {
    ...targetOf(canary),
    metadata: {
      ...ownedBy(canary, name),
      labels,
      annotations: isFirst ? annotations : undefined,
    },
    spec: {
      ...target.spec,
      replicas: replicas || 1,
      selector: { matchLabels: labels },
      template: {
        ...template,
        metadata: {
          labels: { ...withoutFlux(template.metadata.labels), ...labels },
          annotations: { 'flagger-id': randomUUID() },
        },
      },
    },
  };
}

export function servicesOf(canary: Canary, target: Deployment): KubeObject[] {
  const { service, targetRef } = canary.spec;
  const { name = targetRef.name, port, targetPort = port } = service;
  return ['', '-primary', '-canary'].map(suffix => ({
    apiVersion: 'v1',
    kind: 'Service',
    metadata: ownedBy(canary, name + suffix),
    spec: {
      selector: selectorOf(target, suffix === '-canary' ? '' : '-primary'),
      ports: [{ name: 'http', port, targetPort }],
    },
  }));
}

/** A change of status with its times. The condition's moves only when the condition's status does. */
export function stamped(canary: Canary, change: Partial<CanaryStatus>) {
  const before = canary.status?.conditions?.[0];
  const { phase: reason } = change;
  const lastTransitionTime = now();
  if (!reason || reason === before?.reason)
    return { ...change, lastTransitionTime };
  const status = CONDITIONS[reason] ?? 'Unknown';
  const condition = {
    type: 'Promoted',
    status,
    reason,
    lastUpdateTime: lastTransitionTime,
    lastTransitionTime:
      before?.status === status
        ? before.lastTransitionTime
        : lastTransitionTime,
  };
  return { ...change, lastTransitionTime, conditions: [condition] };
}

/** A message that is repeated goes to the same Event. */
export function eventOf(canary: Canary, type: string, message: string) {
  const { name, namespace, uid } = canary.metadata;
  return {
    apiVersion: 'v1',
    kind: 'Event',
    metadata: { namespace, name: `${name}.${hashOf([uid, message])}` },
    involvedObject: { ...referenceTo(canary), namespace },
    source: { component: 'flagger' },
    reason: 'Synced',
    type,
    message,
    lastTimestamp: now(),
  };
}
