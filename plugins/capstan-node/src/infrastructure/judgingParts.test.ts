import { condition, HOURS_AGO, object } from './__testUtils__/manifests';
import { withFirstFailure } from './failingSince';
import { partVerdict } from './partVerdict';

const having = (...conditions) => ({ conditions });
const unready = reason => having(condition('Ready', 'False', reason));
const waiting = reason => ({
  phase: 'Pending',
  containerStatuses: [{ state: { waiting: { reason } } }],
});
const PVC = 'v1 PersistentVolumeClaim';
const HPA = 'autoscaling/v2 HorizontalPodAutoscaler';
const INGRESS = 'networking.k8s.io/v1 Ingress';
const ROUTE = 'gateway.networking.k8s.io/v1 HTTPRoute';
const ACK = 's3.services.k8s.aws/v1alpha1 Bucket';
const KCC = 'sql.cnrm.cloud.google.com/v1beta1 SQLInstance';
const CNPG = 'postgresql.cnpg.io/v1 Cluster';
const OTHER = 'example.com/v1 Thing';

it.each<[string, object, string]>([
  [PVC, { phase: 'Bound' }, 'healthy'],
  [PVC, { phase: 'Pending' }, 'progressing'],
  [PVC, { phase: 'Lost' }, 'degraded'],
  ['v1 Namespace', { phase: 'Active' }, 'healthy'],
  ['v1 Namespace', { phase: 'Terminating' }, 'progressing'],
  ['v1 ResourceQuota', { used: {} }, 'healthy'],
  ['batch/v1 Job', { active: 1, failed: 1 }, 'progressing'],
  ['batch/v1 Job', having(condition('Complete', 'True')), 'healthy'],
  ['batch/v1 Job', having(condition('Failed', 'True')), 'degraded'],
  [
    'v1 Pod',
    { phase: 'Running', ...having(condition('Ready', 'True')) },
    'healthy',
  ],
  [
    'v1 Pod',
    { phase: 'Running', ...unready('ContainersNotReady') },
    'progressing',
  ],
  ['v1 Pod', { phase: 'Succeeded', ...unready('PodCompleted') }, 'healthy'],
  ['v1 Pod', waiting('ContainerCreating'), 'progressing'],
  ['v1 Pod', waiting('ImagePullBackOff'), 'degraded'],
  [INGRESS, { loadBalancer: {} }, 'progressing'],
  [INGRESS, { loadBalancer: { ingress: [{ ip: '192.0.2.1' }] } }, 'healthy'],
  [ROUTE, { parents: [having(condition('Accepted', 'True'))] }, 'healthy'],
  [
    ROUTE,
    { parents: [having(condition('ResolvedRefs', 'False'))] },
    'degraded',
  ],
  [
    ROUTE,
    { parents: [having(condition('Accepted', 'Unknown', 'Pending'))] },
    'progressing',
  ],
  [HPA, having(condition('ScalingActive', 'True')), 'healthy'],
  [
    HPA,
    having(condition('ScalingActive', 'False', 'FailedGetResourceMetric')),
    'progressing',
  ],
  [
    HPA,
    having(condition('AbleToScale', 'False', 'FailedGetScale')),
    'degraded',
  ],
  [ACK, having(condition('ACK.ResourceSynced', 'True')), 'healthy'],
  [
    ACK,
    having(
      condition('ACK.ResourceSynced', 'False'),
      condition('Ready', 'False'),
    ),
    'progressing',
  ],
  [
    ACK,
    having(
      condition('ACK.ResourceSynced', 'False'),
      condition('ACK.Terminal', 'True'),
    ),
    'degraded',
  ],
  [KCC, unready('Updating'), 'progressing'],
  [KCC, unready('DependencyNotReady'), 'progressing'],
  [KCC, unready('UpdateFailed'), 'degraded'],
  [
    CNPG,
    { phase: 'Setting up primary', ...unready('ClusterIsNotReady') },
    'progressing',
  ],
  [
    CNPG,
    { phase: 'Failing over', ...unready('ClusterIsNotReady') },
    'progressing',
  ],
  [
    CNPG,
    {
      phase: 'Unable to create required cluster objects',
      ...unready('ClusterIsNotReady'),
    },
    'degraded',
  ],
  [OTHER, undefined, 'progressing'],
  [OTHER, { count: 3 }, 'unknown'],
  [
    OTHER,
    { observedGeneration: 1, ...having(condition('Ready', 'True')) },
    'progressing',
  ],
])('a part of the kind %s with the status %j is %s', (type, status, health) => {
  const [apiVersion, kind] = type.split(' ');
  const raw = object(apiVersion, kind, 'a/b', {
    status,
    metadata: { generation: 2 },
  });
  expect(partVerdict(raw, true).health).toBe(health);
});

it('calls a part healthy for existing only if its kind has no status', () =>
  expect(partVerdict(object('example.com/v1', 'Thing', 'a/b'), false)).toEqual({
    health: 'healthy',
  }));

describe('the start of a failure', () => {
  const now = new Date().toISOString();
  const failed = (message, since, earliest?) =>
    ({ health: 'degraded', message, since, earliest }) as const;

  it.each([
    [
      'goes on through retries',
      failed('denied, id 8f2', now),
      failed('denied, id 77a', HOURS_AGO),
      HOURS_AGO,
    ],
    [
      'is that of a new error',
      failed('quota', now),
      failed('denied', HOURS_AGO),
      now,
    ],
    [
      'follows a recovery',
      failed('denied', now),
      { health: 'healthy', since: HOURS_AGO } as const,
      now,
    ],
    [
      "is the provider's estimate after a restart",
      failed('denied', now, HOURS_AGO),
      undefined,
      HOURS_AGO,
    ],
    [
      'is not estimated if the time is not renewed',
      failed('denied', HOURS_AGO, '2019-01-01T00:00:00Z'),
      undefined,
      HOURS_AGO,
    ],
  ])('%s', (_, verdict, held, since) =>
    expect(withFirstFailure(verdict, held).since).toBe(since),
  );
});
