import {
  isFields,
  listAt,
  mapValues,
  stringAt,
  stringMapAt,
  withoutUndefined,
  type Fields,
} from '../../kubernetes';
import { Unknown } from '../cel/failures';
import { Incomplete } from '../cel/values';
import { fieldsAt, fill } from './data';

// What the server does to a new object after defaulting it and before policies see it.

export const NAME_LABEL = 'kubernetes.io/metadata.name';

export const setByServer = (field: string) =>
  new Unknown(`the server sets ${field}`);

const UID = setByServer('metadata.uid');

const WITH_GENERATION = `CronJob CustomResourceDefinition DaemonSet Deployment
  EndpointSlice Ingress IngressClass Job MutatingWebhookConfiguration NetworkPolicy
  Pod PodDisruptionBudget PodTemplate PriorityClass ReplicaSet ReplicationController
  StatefulSet ValidatingWebhookConfiguration`.split(/\s+/);

const zeros = (...keys: string[]) =>
  Object.fromEntries(keys.map(key => [key, 0n]));

const partly = (known: Fields) =>
  new Incomplete(known, setByServer('the status'));

const FIRST_STATUS: Record<string, unknown> = {
  CronJob: {},
  CustomResourceDefinition: partly({}),
  DaemonSet: zeros(
    'currentNumberScheduled',
    'desiredNumberScheduled',
    'numberMisscheduled',
    'numberReady',
  ),
  Deployment: {},
  HorizontalPodAutoscaler: partly({}),
  Ingress: { loadBalancer: {} },
  Job: {},
  Namespace: { phase: 'Active' },
  PersistentVolume: partly({ phase: 'Pending' }),
  PersistentVolumeClaim: { phase: 'Pending' },
  Pod: partly({ phase: 'Pending' }),
  PodDisruptionBudget: partly({}),
  ReplicaSet: zeros('replicas'),
  ReplicationController: zeros('replicas'),
  ResourceQuota: {},
  Service: { loadBalancer: {} },
  StatefulSet: zeros('replicas', 'availableReplicas'),
};

function appendOnce(parent: Fields, key: string, item: string): void {
  const items = listAt(parent, key);
  if (!items.includes(item)) parent[key] = [...items, item];
}

/** The work of the Priority and DefaultTolerationSeconds plugins, which are on by default. */
function admitPod(pod: Fields): void {
  const spec = fieldsAt(pod, 'spec');
  const fromClass = spec.priorityClassName
    ? new Unknown("the Pod's PriorityClass is in the cluster")
    : undefined;
  spec.priority ??= fromClass ?? 0n;
  spec.preemptionPolicy ??= fromClass ?? 'PreemptLowerPriority';
  const tolerations = listAt(spec, 'tolerations');
  const isTolerated = (key: string) =>
    tolerations.some(
      it =>
        (stringAt(it, 'key') ?? key) === key &&
        (stringAt(it, 'effect') ?? 'NoExecute') === 'NoExecute',
    );
  const added = ['not-ready', 'unreachable']
    .map(name => `node.kubernetes.io/${name}`)
    .filter(key => !isTolerated(key))
    .map(key => ({
      key,
      operator: 'Exists',
      effect: 'NoExecute',
      tolerationSeconds: 300n,
    }));
  spec.tolerations = [...tolerations, ...added];
}

/** A Job without labels takes its template's, the generated ones included. */
function labelJob(job: Fields): void {
  const spec = fieldsAt(job, 'spec');
  const metadata = fieldsAt(job, 'metadata');
  const labels = {
    'job-name': metadata.name,
    'batch.kubernetes.io/job-name': metadata.name,
    'controller-uid': UID,
    'batch.kubernetes.io/controller-uid': UID,
  };
  if (spec.manualSelector !== true)
    fill(spec, {
      selector: { matchLabels: { 'batch.kubernetes.io/controller-uid': UID } },
      template: { metadata: { labels } },
    });
  metadata.labels ??= fieldsAt(spec, 'template', 'metadata').labels;
}

function allocateForService(service: Fields): void {
  const spec = fieldsAt(service, 'spec');
  if (spec.type === 'ExternalName') return;
  const clusterIP = spec.clusterIP ?? setByServer('spec.clusterIP');
  const isBare = clusterIP === 'None' && !spec.selector;
  fill(spec, {
    clusterIP,
    clusterIPs: typeof clusterIP === 'string' ? [clusterIP] : clusterIP,
    ipFamilies: setByServer('spec.ipFamilies'),
    ipFamilyPolicy: isBare ? 'RequireDualStack' : 'SingleStack',
  });
  if (spec.type === 'NodePort' || spec.allocateLoadBalancerNodePorts === true) {
    for (const port of listAt(spec, 'ports').filter(isFields))
      port.nodePort ??= setByServer('nodePort');
  }
  if (spec.type === 'LoadBalancer' && spec.externalTrafficPolicy === 'Local')
    spec.healthCheckNodePort ??= setByServer('spec.healthCheckNodePort');
}

function encodeSecret(secret: Fields): void {
  if (secret.stringData === undefined) return;
  const encoded = mapValues(stringMapAt(secret, 'stringData'), text =>
    Buffer.from(String(text)).toString('base64'),
  );
  secret.data = { ...fieldsAt(secret, 'data'), ...encoded };
  delete secret.stringData;
}

const withFinalizer = (name: string) => (object: Fields) =>
  appendOnce(fieldsAt(object, 'metadata'), 'finalizers', name);

const BY_KIND: Record<string, (object: Fields) => void> = {
  Job: labelJob,
  Namespace(namespace) {
    const metadata = fieldsAt(namespace, 'metadata');
    metadata.labels = {
      ...fieldsAt(metadata, 'labels'),
      [NAME_LABEL]: metadata.name,
    };
    appendOnce(fieldsAt(namespace, 'spec'), 'finalizers', 'kubernetes');
  },
  PersistentVolume: withFinalizer('kubernetes.io/pv-protection'),
  PersistentVolumeClaim: withFinalizer('kubernetes.io/pvc-protection'),
  Pod: admitPod,
  Secret: encodeSecret,
  Service: allocateForService,
};

/** Fills in the metadata of any new object. Without a namespace, it is cluster-scoped. */
export function stampMetadata(object: Fields, namespace?: string): void {
  const given = fieldsAt(object, 'metadata');
  object.metadata = withoutUndefined({
    ...given,
    name: given.name ?? setByServer('the name, from generateName'),
    namespace,
    uid: UID,
    creationTimestamp: setByServer('metadata.creationTimestamp'),
    managedFields: setByServer('metadata.managedFields'),
  });
}

export function createBuiltIn(object: Fields, kind: string): void {
  if (WITH_GENERATION.includes(kind))
    fieldsAt(object, 'metadata').generation = 1n;
  if (FIRST_STATUS[kind]) object.status = FIRST_STATUS[kind];
  BY_KIND[kind]?.(object);
}
