import type { KubeObject } from '@capstan-gitops/devcluster';

export const TEAMS = Array.from({ length: 36 }, (_, index) => `team-${index}`);
const WORKLOADS_PER_NAMESPACE = 20;
const REPLICAS = 3;
const NODE = 'node-1';

export interface Workload {
  /** Also the name of its component. */
  name: string;
  namespace: string;
  owner: string;
}

export function workloadAt(index: number): Workload {
  const namespace = Math.floor(index / WORKLOADS_PER_NAMESPACE);
  return {
    name: `service-${index}`,
    namespace: `area-${namespace}`,
    owner: TEAMS[index % TEAMS.length],
  };
}

export const workloadsFrom = (first: number, count: number) =>
  Array.from({ length: count }, (_, at) => workloadAt(first + at));

export const imageOf = ({ name }: Workload, tag: string) =>
  `registry.example.com/shop/${name}:${tag}`;

function podTemplate(workload: Workload, tag: string, labels = {}) {
  const container = {
    name: 'app',
    image: imageOf(workload, tag),
    ports: [{ name: 'http', containerPort: 8080 }],
    env: [
      { name: 'PORT', value: '8080' },
      { name: 'LOG_LEVEL', value: 'info' },
    ],
    resources: {
      requests: { cpu: '100m', memory: '64Mi' },
      limits: { memory: '128Mi' },
    },
    readinessProbe: { httpGet: { path: '/healthz', port: 'http' } },
  };
  return {
    metadata: { labels: { app: workload.name, ...labels } },
    spec: { containers: [container] },
  };
}

export function deploymentOf(workload: Workload) {
  const { name, namespace, owner } = workload;
  const annotations = {
    'farm.io/component': name,
    'farm.io/owner': owner,
    'farm.io/description': `Handles the requests for ${name}`,
    'deployment.kubernetes.io/revision': '2',
  };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name, namespace, labels: { app: name }, annotations },
    spec: {
      replicas: REPLICAS,
      selector: { matchLabels: { app: name } },
      template: podTemplate(workload, 'v2'),
    },
  };
}

export function serviceOf({ name, namespace }: Workload): KubeObject {
  const annotations = { 'farm.io/component': name };
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name, namespace, labels: { app: name }, annotations },
    spec: {
      selector: { app: name },
      ports: [{ name: 'http', port: 80, targetPort: 'http' }],
    },
  };
}

/** The object as a Helm release in a System would have it: with labels, and no annotation. */
export function forAdoption(object: KubeObject, workload: Workload) {
  const labels = {
    ...object.metadata.labels,
    team: workload.owner,
    'app.kubernetes.io/name': 'generic-app',
    'app.kubernetes.io/instance': workload.name,
    'app.kubernetes.io/part-of': workload.namespace,
  };
  return {
    ...object,
    metadata: { ...object.metadata, labels, annotations: {} },
  };
}

export function ownedBy({
  apiVersion,
  kind,
  metadata: { name, uid },
}: KubeObject) {
  return [{ apiVersion, kind, name, uid, controller: true }];
}

/** Revision 2 is the current one; revision 1 is retired. */
export function replicaSetOf(
  workload: Workload,
  deployment: KubeObject,
  revision: 1 | 2,
): KubeObject {
  const hash = `rev${revision}`;
  const template = podTemplate(workload, `v${revision}`, {
    'pod-template-hash': hash,
  });
  const { labels } = template.metadata;
  return {
    apiVersion: 'apps/v1',
    kind: 'ReplicaSet',
    metadata: {
      name: `${workload.name}-${hash}`,
      namespace: workload.namespace,
      labels,
      // The Deployment controller copies the annotations.
      annotations: {
        ...deployment.metadata.annotations,
        'deployment.kubernetes.io/revision': String(revision),
      },
      ownerReferences: ownedBy(deployment),
    },
    spec: {
      replicas: revision === 2 ? REPLICAS : 0,
      selector: { matchLabels: labels },
      template,
    },
  };
}

export function podsOf(
  workload: Workload,
  replicaSet: KubeObject,
): KubeObject[] {
  const { name, namespace, labels } = replicaSet.metadata;
  return Array.from({ length: REPLICAS }, (_, index) => ({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {
      name: `${name}-${index}`,
      namespace,
      labels,
      ownerReferences: ownedBy(replicaSet),
    },
    spec: {
      nodeName: NODE,
      // No kubelet would complete a deletion.
      terminationGracePeriodSeconds: 0,
      containers: [{ name: 'app', image: imageOf(workload, 'v2') }],
    },
  }));
}

export function endpointSliceOf(
  service: KubeObject,
  pods: KubeObject[],
): KubeObject {
  const { name, namespace, labels } = service.metadata;
  return {
    apiVersion: 'discovery.k8s.io/v1',
    kind: 'EndpointSlice',
    metadata: {
      name: `${name}-ipv4`,
      namespace,
      labels: {
        ...labels,
        'kubernetes.io/service-name': name,
        'endpointslice.kubernetes.io/managed-by':
          'endpointslice-controller.k8s.io',
      },
      ownerReferences: ownedBy(service),
    },
    addressType: 'IPv4',
    ports: [{ name: 'http', port: 8080 }],
    endpoints: pods.map(({ metadata }, index) => ({
      addresses: [`10.244.0.${index + 1}`],
      conditions: { ready: true, serving: true, terminating: false },
      nodeName: NODE,
      targetRef: {
        kind: 'Pod',
        namespace,
        name: metadata.name,
        uid: metadata.uid,
      },
    })),
  };
}

function statusOf({ kind }: KubeObject, ready: number) {
  const now = new Date().toISOString();
  const condition = (type: string, holds: boolean, reason: string) => ({
    type,
    status: holds ? 'True' : 'False',
    reason,
    lastUpdateTime: now,
    lastTransitionTime: now,
  });
  const isWhole = ready === REPLICAS;
  return {
    observedGeneration: 1,
    replicas: REPLICAS,
    readyReplicas: ready,
    availableReplicas: ready,
    ...(kind === 'Deployment' && {
      updatedReplicas: REPLICAS,
      unavailableReplicas: REPLICAS - ready,
      conditions: [
        condition(
          'Available',
          isWhole,
          isWhole ? 'MinimumReplicasAvailable' : 'MinimumReplicasUnavailable',
        ),
        condition('Progressing', true, 'NewReplicaSetAvailable'),
      ],
    }),
  };
}

/** What a controller would report for a healthy Deployment or ReplicaSet. */
export const readyStatusOf = (object: KubeObject) => statusOf(object, REPLICAS);

/** The same, once one of its pods fails. */
export const unreadyStatusOf = (object: KubeObject) =>
  statusOf(object, REPLICAS - 1);
