import {
  isFields,
  listAt,
  stringAt,
  valueAt,
  type Fields,
} from '../../kubernetes';
import { fieldsOf } from './builtIn';
import { fieldsAt, fill } from './data';

/** Gives the fields that the server adds to a value where they are absent. */
type Defaults = (value: Fields) => Fields;

const TCP: Defaults = () => ({ protocol: 'TCP' });
const FILE_MODE: Defaults = () => ({ defaultMode: 0o644n });
const RBAC = 'rbac.authorization.k8s.io';

// The server reads the tag only of a valid reference.
const IMAGE =
  /^(?:[a-zA-Z\d][a-zA-Z\d.-]*(?::\d+)?\/)?[a-z\d](?:[a-z\d._/-]*[a-z\d])?(?::(\w[\w.-]{0,127}))?(@sha(?:256:[\da-f]{64}|384:[\da-f]{96}|512:[\da-f]{128}))?$/;

function pullPolicyFor(image = ''): string {
  const match = IMAGE.exec(image);
  const tag = match && (match[1] ?? (match[2] ? '' : 'latest'));
  return tag === 'latest' ? 'Always' : 'IfNotPresent';
}

const container: Defaults = value => ({
  imagePullPolicy: pullPolicyFor(stringAt(value, 'image')),
  terminationMessagePath: '/dev/termination-log',
  terminationMessagePolicy: 'File',
});

function rolling(rollingUpdate: Fields): Defaults {
  return ({ type = 'RollingUpdate' }) => ({
    type,
    ...(type === 'RollingUpdate' && { rollingUpdate }),
  });
}

/** These are set on a Pod, and not on a template. */
const pod: Defaults = ({ spec }) => {
  for (const key of ['containers', 'initContainers']) {
    for (const item of listAt(spec, key)) {
      const resources = fieldsAt(item, 'resources');
      if (isFields(resources.limits))
        fill(resources, { requests: { ...resources.limits } });
      if (valueAt(spec, 'hostNetwork') !== true) continue;
      for (const port of listAt(item, 'ports').filter(isFields))
        port.hostPort ??= port.containerPort;
    }
  }
  return { spec: { enableServiceLinks: true } };
};

const job: Defaults = value => {
  const spec = fieldsAt(value, 'spec');
  return {
    spec: {
      ...(spec.parallelism === undefined && { completions: 1n }),
      parallelism: 1n,
      backoffLimit:
        spec.backoffLimitPerIndex === undefined ? 6n : 2n ** 31n - 1n,
      completionMode: 'NonIndexed',
      suspend: false,
      manualSelector: false,
      podReplacementPolicy: spec.podFailurePolicy
        ? 'Failed'
        : 'TerminatingOrFailed',
    },
  };
};

const serviceSpec: Defaults = spec => {
  const { type = 'ClusterIP', sessionAffinity = 'None' } = spec;
  if (sessionAffinity === 'None') delete spec.sessionAffinityConfig;
  const isExternal =
    type === 'NodePort' ||
    type === 'LoadBalancer' ||
    (type === 'ClusterIP' && spec.externalIPs !== undefined);
  return {
    type,
    sessionAffinity,
    ...(sessionAffinity === 'ClientIP' && {
      sessionAffinityConfig: { clientIP: { timeoutSeconds: 10800n } },
    }),
    ...(isExternal && { externalTrafficPolicy: 'Cluster' }),
    ...(type !== 'ExternalName' && { internalTrafficPolicy: 'Cluster' }),
    ...(type === 'LoadBalancer' && { allocateLoadBalancerNodePorts: true }),
  };
};

function scalingRules(selectsDown: boolean, given: unknown): Fields {
  const every15s = { periodSeconds: 15n };
  const policies = [
    ...(selectsDown ? [] : [{ type: 'Pods', value: 4n, ...every15s }]),
    { type: 'Percent', value: 100n, ...every15s },
  ];
  return {
    selectPolicy: 'Max',
    policies: valueAt(given, 'policies') ?? policies,
    ...(!selectsDown && { stabilizationWindowSeconds: 0n }),
  };
}

const webhook: Defaults = () => ({
  failurePolicy: 'Fail',
  matchPolicy: 'Equivalent',
  namespaceSelector: {},
  objectSelector: {},
  timeoutSeconds: 10n,
});

const BY_TYPE: Record<string, Defaults> = {
  'core.v1.Pod': pod,
  'core.v1.PodSpec': spec => {
    const account = spec.serviceAccountName ?? spec.serviceAccount;
    if (account) spec.serviceAccount = spec.serviceAccountName = account;
    return {
      dnsPolicy: 'ClusterFirst',
      restartPolicy: 'Always',
      schedulerName: 'default-scheduler',
      securityContext: {},
      terminationGracePeriodSeconds: 30n,
    };
  },
  'core.v1.Container': container,
  'core.v1.EphemeralContainer': container,
  'core.v1.ContainerPort': TCP,
  'core.v1.Probe': () => ({
    timeoutSeconds: 1n,
    periodSeconds: 10n,
    successThreshold: 1n,
    failureThreshold: 3n,
  }),
  'core.v1.HTTPGetAction': () => ({ path: '/', scheme: 'HTTP' }),
  'core.v1.GRPCAction': () => ({ service: '' }),
  'core.v1.ObjectFieldSelector': () => ({ apiVersion: 'v1' }),
  'core.v1.ResourceFieldSelector': () => ({ divisor: '0' }),
  'core.v1.FileKeySelector': () => ({ optional: false }),
  'core.v1.Volume': volume =>
    Object.keys(volume).every(key => key === 'name') ? { emptyDir: {} } : {},
  'core.v1.SecretVolumeSource': FILE_MODE,
  'core.v1.ConfigMapVolumeSource': FILE_MODE,
  'core.v1.DownwardAPIVolumeSource': FILE_MODE,
  'core.v1.ProjectedVolumeSource': FILE_MODE,
  'core.v1.ServiceAccountTokenProjection': () => ({ expirationSeconds: 3600n }),
  'core.v1.HostPathVolumeSource': () => ({ type: '' }),
  'core.v1.ISCSIVolumeSource': () => ({ iscsiInterface: 'default' }),
  'core.v1.PersistentVolumeClaimSpec': () => ({ volumeMode: 'Filesystem' }),
  'core.v1.PersistentVolumeSpec': () => ({
    persistentVolumeReclaimPolicy: 'Retain',
    volumeMode: 'Filesystem',
  }),
  'core.v1.ServiceSpec': serviceSpec,
  'core.v1.ServicePort': port => {
    port.targetPort ||= port.port;
    return { protocol: 'TCP' };
  },
  'core.v1.EndpointPort': TCP,
  'core.v1.Secret': () => ({ type: 'Opaque' }),
  'core.v1.ReplicationController': value => {
    const labels = valueAt(value, 'spec', 'template', 'metadata', 'labels');
    const selector = valueAt(value, 'spec', 'selector') ?? labels;
    const hasOwn = valueAt(value, 'metadata', 'labels') !== undefined;
    const inherited = isFields(labels) &&
      !hasOwn && { metadata: { labels: { ...labels } } };
    return { ...inherited, spec: { replicas: 1n, selector } };
  },

  'apps.v1.DeploymentSpec': () => ({
    replicas: 1n,
    revisionHistoryLimit: 10n,
    progressDeadlineSeconds: 600n,
  }),
  'apps.v1.DeploymentStrategy': strategy =>
    rolling({ maxUnavailable: '25%', maxSurge: '25%' })(strategy),
  'apps.v1.DaemonSet': () => ({
    metadata: {
      annotations: { 'deprecated.daemonset.template.generation': '1' },
    },
    spec: { revisionHistoryLimit: 10n },
  }),
  'apps.v1.DaemonSetUpdateStrategy': strategy =>
    rolling({ maxUnavailable: 1n, maxSurge: 0n })(strategy),
  'apps.v1.ReplicaSetSpec': () => ({ replicas: 1n }),
  'apps.v1.StatefulSetSpec': spec => {
    for (const claim of listAt(spec, 'volumeClaimTemplates').filter(isFields)) {
      Object.assign(claim, { apiVersion: 'v1', kind: 'PersistentVolumeClaim' });
      fill(claim, { status: { phase: 'Pending' } });
    }
    return {
      replicas: 1n,
      revisionHistoryLimit: 10n,
      podManagementPolicy: 'OrderedReady',
      serviceName: '',
      persistentVolumeClaimRetentionPolicy: {
        whenDeleted: 'Retain',
        whenScaled: 'Retain',
      },
    };
  },
  'apps.v1.StatefulSetOrdinals': () => ({ start: 0n }),
  // Naming the type alone gives no partition.
  'apps.v1.StatefulSetUpdateStrategy': strategy =>
    strategy.type && !strategy.rollingUpdate
      ? {}
      : rolling({ partition: 0n })(strategy),

  'batch.v1.Job': job,
  'batch.v1.PodFailurePolicyOnPodConditionsPattern': pattern => {
    pattern.status ||= 'True';
    return {};
  },
  'batch.v1.CronJobSpec': () => ({
    concurrencyPolicy: 'Allow',
    suspend: false,
    successfulJobsHistoryLimit: 3n,
    failedJobsHistoryLimit: 1n,
  }),

  'autoscaling.v1.HorizontalPodAutoscalerSpec': () => ({ minReplicas: 1n }),
  'autoscaling.v2.HorizontalPodAutoscalerSpec': () => {
    const target = { type: 'Utilization', averageUtilization: 80n };
    return {
      minReplicas: 1n,
      metrics: [{ type: 'Resource', resource: { name: 'cpu', target } }],
    };
  },
  'autoscaling.v2.HorizontalPodAutoscalerBehavior': behavior => ({
    scaleUp: scalingRules(false, behavior.scaleUp),
    scaleDown: scalingRules(true, behavior.scaleDown),
  }),

  'networking.v1.NetworkPolicySpec': spec => ({
    policyTypes: spec.egress ? ['Ingress', 'Egress'] : ['Ingress'],
  }),
  'networking.v1.NetworkPolicyPort': TCP,
  'rbac.v1.RoleRef': ref => {
    ref.apiGroup ||= RBAC;
    return {};
  },
  'rbac.v1.Subject': ({ kind }) =>
    kind === 'ServiceAccount' ? {} : { apiGroup: RBAC },
  'scheduling.v1.PriorityClass': () => ({
    preemptionPolicy: 'PreemptLowerPriority',
  }),
  'storage.v1.StorageClass': () => ({
    reclaimPolicy: 'Delete',
    volumeBindingMode: 'Immediate',
  }),
  'admissionregistration.v1.ValidatingWebhook': webhook,
  'admissionregistration.v1.MutatingWebhook': value => ({
    ...webhook(value),
    reinvocationPolicy: 'Never',
  }),
  'admissionregistration.v1.RuleWithOperations': () => ({ scope: '*' }),
  'apiextensions.v1.CustomResourceDefinitionSpec': spec => {
    const kind = stringAt(spec, 'names', 'kind') ?? '';
    return {
      names: { singular: kind.toLowerCase(), listKind: `${kind}List` },
      conversion: { strategy: 'None' },
    };
  },
};

/** Adds the server's defaults to a canonical value, in place. */
export function applyDefaults(value: unknown, type: string): void {
  if (type.startsWith('[]') && Array.isArray(value))
    for (const item of value) applyDefaults(item, type.slice(2));
  const fields = fieldsOf(type);
  if (!fields || !isFields(value)) return;
  fill(value, BY_TYPE[type]?.(value) ?? {});
  for (const [key, item] of Object.entries(value))
    applyDefaults(item, fields.get(key)?.type ?? 'any');
}
