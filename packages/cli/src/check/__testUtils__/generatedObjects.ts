import fc from 'fast-check';
import { crd } from './objects';

// Valid objects, written as people write them: with gaps, zeros and empty values.

const one = (...values) => fc.constantFrom(...values);
const asArbitrary = value =>
  value instanceof fc.Arbitrary ? value : fc.constant(value);

/** An object with all the fields of `required` and some of `optional`. */
const some = (optional, required = {}) =>
  fc.record(
    Object.fromEntries(
      Object.entries({ ...optional, ...required }).map(([key, value]) => [
        key,
        asArbitrary(value),
      ]),
    ),
    { requiredKeys: Object.keys(required), noNullPrototype: true },
  );
const all = fields => some({}, fields);
const single = item => fc.tuple(item);
const merged = (...parts) =>
  fc.tuple(...parts).map(values => Object.assign({}, ...values));

const flag = one(true, false);
const LABELS = { app: 'shop' };
const DIGEST = `@sha256:${'a'.repeat(64)}`;

const probe = merged(
  one(
    { httpGet: { port: 80 } },
    { httpGet: { port: 'web', path: '', scheme: 'HTTPS' } },
    { tcpSocket: { port: 80 } },
    { grpc: { port: 80 } },
    { exec: { command: ['true'] } },
  ),
  some({
    initialDelaySeconds: one(0, 5),
    timeoutSeconds: one(0, 3),
    failureThreshold: one(0, 1),
  }),
);

const container = (name, more = {}) =>
  some(
    {
      imagePullPolicy: one('', 'Never'),
      args: one([], ['a', ''], null),
      workingDir: one('', '/'),
      tty: flag,
      stdin: flag,
      resources: some({
        limits: some({
          cpu: one(1, 2.5, '1500m', '1.0', '1e1', '+1', '1.500'),
          memory: one(
            '1024Mi',
            '1.5Gi',
            '1G',
            '2000M',
            1073741824,
            '129e7',
            '0.5Ti',
            '1000Mi',
          ),
        }),
        requests: some({
          cpu: one(0, 0.1, '0.0001', '100m', '.5', '1000m', '1500u'),
          memory: one('0.5Gi', '0.1Mi', '64Mi', '1000', '0.5Ki', '12Ki'),
        }),
      }),
      env: one(
        [],
        [{ name: 'A', value: '' }],
        [
          {
            name: 'A',
            valueFrom: { fieldRef: { fieldPath: 'metadata.name' } },
          },
        ],
        [
          {
            name: 'A',
            valueFrom: { resourceFieldRef: { resource: 'limits.cpu' } },
          },
        ],
        [
          {
            name: 'A',
            valueFrom: {
              secretKeyRef: { name: 's', key: 'k', optional: false },
            },
          },
        ],
      ),
      securityContext: some({
        privileged: false,
        runAsUser: one(0, 1000),
        readOnlyRootFilesystem: flag,
        capabilities: one({}, { add: [], drop: ['ALL'] }),
      }),
      volumeMounts: single(
        some(
          { readOnly: flag, subPath: '' },
          { name: 'data', mountPath: '/data' },
        ),
      ),
      ...more,
    },
    {
      name,
      image: one(
        'cart',
        'cart:latest',
        'cart:1',
        'example.com:5000/cart',
        'example.com:5000/a/cart:1',
        `cart${DIGEST}`,
        `cart:latest${DIGEST}`,
        'Cart',
        'cart:',
      ),
    },
  );

const volume = merged(
  all({ name: 'data' }),
  one(
    {},
    { emptyDir: { medium: '', sizeLimit: '1024Mi' } },
    { hostPath: { path: '/a' } },
    { secret: { secretName: 's' } },
    { configMap: { name: 'c', defaultMode: 0 } },
    { persistentVolumeClaim: { claimName: 'c', readOnly: false } },
    { csi: { driver: 'example.com', readOnly: false } },
    { projected: { sources: [{ serviceAccountToken: { path: 't' } }] } },
    {
      downwardAPI: {
        items: [{ path: 'n', fieldRef: { fieldPath: 'metadata.name' } }],
      },
    },
    {
      ephemeral: {
        volumeClaimTemplate: {
          spec: {
            accessModes: ['ReadWriteOnce'],
            resources: { requests: { storage: '1024Mi' } },
          },
        },
      },
    },
  ),
);

const podSpec = (required = {}) =>
  some(
    {
      initContainers: single(container('first')),
      hostNetwork: flag,
      hostPID: flag,
      automountServiceAccountToken: flag,
      enableServiceLinks: flag,
      serviceAccountName: one('', 'shop'),
      serviceAccount: 'old',
      nodeSelector: one({}, { disk: '' }),
      terminationGracePeriodSeconds: one(0, 5),
      securityContext: one(null, {}, { runAsNonRoot: false, fsGroup: 0 }),
      affinity: one({}, { nodeAffinity: {} }),
      tolerations: one(
        [],
        [{ operator: 'Exists' }],
        [
          {
            key: 'node.kubernetes.io/not-ready',
            operator: 'Exists',
            value: '',
          },
        ],
      ),
    },
    {
      containers: single(
        container('main', {
          ports: single(
            some(
              { hostPort: 0, protocol: one('', 'UDP') },
              { containerPort: 80 },
            ),
          ),
          readinessProbe: probe,
          lifecycle: { preStop: { httpGet: { port: 80 } } },
        }),
      ),
      volumes: single(volume),
      ...required,
    },
  );

const workload = optional =>
  some(
    { minReadySeconds: one(0, 5), ...optional },
    {
      selector: { matchLabels: LABELS },
      template: all({
        metadata: some(
          { annotations: {}, creationTimestamp: null },
          { labels: LABELS },
        ),
        spec: podSpec(),
      }),
    },
  );

const jobSpec = some(
  { parallelism: one(0, 2), completions: 2, backoffLimit: 0, suspend: flag },
  {
    template: some(
      { metadata: { labels: LABELS } },
      { spec: podSpec({ restartPolicy: 'Never' }) },
    ),
  },
);

const claimSpec = some(
  { storageClassName: one('', 'fast') },
  {
    accessModes: ['ReadWriteOnce'],
    resources: { requests: { storage: '0.5Gi' } },
  },
);

const replicas = one(0, 3, null);
const backend = { service: { name: 'shop', port: { name: 'web', number: 0 } } };
const scaleTargetRef = {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  name: 'shop',
};

export const WIDGETS = crd(
  'Widget',
  'widgetry',
  'Namespaced',
  {
    properties: {
      spec: {
        type: 'object',
        default: {},
        properties: {
          size: { type: 'integer', default: 3 },
          note: { type: 'string', nullable: true, default: 'none' },
          colour: { type: 'string' },
          free: {
            type: 'object',
            'x-kubernetes-preserve-unknown-fields': true,
          },
          parts: {
            type: 'array',
            items: {
              type: 'object',
              properties: { count: { type: 'integer', default: 1 } },
            },
          },
          byName: {
            type: 'object',
            additionalProperties: {
              type: 'object',
              properties: { on: { type: 'boolean', default: true } },
            },
          },
        },
      },
    },
  },
  ['v1', 'v2'],
);

const spec = value => all({ spec: value });

const BODIES = {
  'v1 Pod': spec(podSpec()),
  'apps/v1 Deployment': spec(
    workload({
      replicas,
      paused: flag,
      strategy: one(
        {},
        { type: 'Recreate' },
        { rollingUpdate: { maxUnavailable: 0 } },
      ),
    }),
  ),
  'apps/v1 ReplicaSet': spec(workload({ replicas })),
  'apps/v1 DaemonSet': spec(
    workload({
      updateStrategy: one({ type: 'OnDelete' }, { type: 'RollingUpdate' }),
    }),
  ),
  'apps/v1 StatefulSet': spec(
    workload({
      replicas,
      serviceName: 'shop',
      ordinals: one({}, { start: 1 }),
      updateStrategy: one(
        { type: 'OnDelete' },
        { type: 'RollingUpdate' },
        { rollingUpdate: {} },
        { type: 'RollingUpdate', rollingUpdate: { partition: 0 } },
      ),
      volumeClaimTemplates: single(
        all({ metadata: { name: 'disk' }, spec: claimSpec }),
      ),
    }),
  ),
  'v1 ReplicationController': spec(
    all({ template: all({ metadata: { labels: LABELS }, spec: podSpec() }) }),
  ),
  'batch/v1 Job': spec(jobSpec),
  'batch/v1 CronJob': spec(
    some(
      { suspend: flag, failedJobsHistoryLimit: 0 },
      { schedule: '0 * * * *', jobTemplate: spec(jobSpec) },
    ),
  ),
  'v1 Service': spec(
    merged(
      one(
        {},
        { clusterIP: 'None' },
        { clusterIP: '' },
        { type: 'NodePort' },
        { type: 'LoadBalancer' },
        { type: 'LoadBalancer', externalTrafficPolicy: 'Local' },
        { externalIPs: ['192.0.2.1'] },
        { type: 'ExternalName', externalName: 'example.com' },
      ),
      some(
        {
          selector: LABELS,
          sessionAffinity: 'ClientIP',
          publishNotReadyAddresses: flag,
        },
        {
          ports: single(
            some(
              { targetPort: one(0, 8080, 'web', ''), nodePort: 0 },
              { port: 80 },
            ),
          ),
        },
      ),
    ),
  ),
  'networking.k8s.io/v1 Ingress': spec(
    some(
      {
        tls: one([], [{}]),
        rules: [
          {
            host: '',
            http: { paths: [{ path: '/', pathType: 'Prefix', backend }] },
          },
        ],
      },
      { defaultBackend: backend },
    ),
  ),
  'networking.k8s.io/v1 NetworkPolicy': spec(
    some({
      podSelector: {},
      ingress: one([], [{}], [{ ports: [{ port: 80 }] }]),
      egress: one([], [{}]),
    }),
  ),
  'v1 Namespace': some({ spec: {} }),
  'v1 ConfigMap': some({ data: one({}, { a: '' }), immutable: flag }),
  'v1 Secret': some({
    data: { a: 'YQ==' },
    stringData: one({}, { a: 'é', b: '' }),
  }),
  'v1 ServiceAccount': some({
    automountServiceAccountToken: flag,
    secrets: [],
  }),
  'v1 PersistentVolumeClaim': spec(claimSpec),
  'v1 ResourceQuota': spec(some({ hard: { cpu: 0.5, pods: 1000 } })),
  'policy/v1 PodDisruptionBudget': spec(
    some({ minAvailable: one(0, '50%'), selector: {} }),
  ),
  'autoscaling/v1 HorizontalPodAutoscaler': spec(
    all({ scaleTargetRef, maxReplicas: 3, targetCPUUtilizationPercentage: 50 }),
  ),
  'autoscaling/v2 HorizontalPodAutoscaler': spec(
    some(
      { behavior: one({}, { scaleDown: { stabilizationWindowSeconds: 0 } }) },
      { scaleTargetRef, maxReplicas: 3 },
    ),
  ),
  'rbac.authorization.k8s.io/v1 RoleBinding': all({
    roleRef: { kind: 'Role', name: 'read' },
    subjects: one(
      [{ kind: 'User', name: 'a' }],
      [{ kind: 'ServiceAccount', name: 'a', apiGroup: '' }],
    ),
  }),
  'rbac.authorization.k8s.io/v1 ClusterRole': all({
    rules: [
      {
        apiGroups: [''],
        resources: ['pods'],
        verbs: ['get'],
        resourceNames: [],
      },
    ],
  }),
  'example.com/v1 Widget': some({
    stray: 1,
    spec: some({
      size: one(0, null),
      note: one(null, ''),
      colour: one(null, ''),
      stray: 1,
      free: { a: [null, 0.5] },
      parts: one([], [{}, { count: 0, stray: 1 }]),
      byName: { a: {} },
    }),
  }),
};

/** `count` objects of every kind. */
export function generateObjects(seed, count) {
  return Object.entries(BODIES).flatMap(([id, body]) => {
    const [apiVersion, kind] = id.split(' ');
    const metadata = some(
      { labels: one({}, { tier: 'web' }), annotations: one({}, { note: '' }) },
      { name: 'cart' },
    );
    return fc.sample(merged(all({ apiVersion, kind, metadata }), body), {
      seed,
      numRuns: count,
      unbiased: true,
    });
  });
}
