import { workload } from '../../catalog/__testUtils__/manifests';

export const SECRET = 'hunter2';
export const imageOf = (tag: string) => `registry.example.com/web:${tag}`;

const TESTER = 'http://flagger-loadtester.flagger';

export const hook = (name: string, type: string, path = '/gate/check') => ({
  name,
  type,
  url: `${TESTER}${path}`,
});

/** A webhook with a secret wherever it can have one. */
export const secretHook = (name: string, type: string, path: string) => ({
  name,
  type,
  url: `${TESTER.replace('//', `//ci:${SECRET}@`)}${path}?key=${SECRET}`,
  metadata: { cmd: `check --token ${SECRET}` },
});

export const SUCCESS_RATE = {
  name: 'request-success-rate',
  thresholdRange: { min: 99 },
  interval: '1m',
};

/** The workload `web`, as Git would hold it: without replicas. */
export function target(namespace: string, tag: string, options = {}) {
  const { kind = 'Deployment', usesConfig, deadline } = options;
  const object = workload(
    `${namespace}/web`,
    { component: options.component ?? namespace },
    { kind },
  );
  const { spec } = object;
  const [container] = spec.template.spec.containers;
  container.image = imageOf(tag);
  if (usesConfig) container.envFrom = [{ configMapRef: { name: 'settings' } }];
  if (deadline) spec.progressDeadlineSeconds = deadline;
  if (options.selector) {
    spec.selector = { matchLabels: options.selector };
    spec.template.metadata.labels = options.selector;
  }
  return object;
}

export const canary = (namespace: string, spec = {}, name = 'web') => ({
  apiVersion: 'flagger.app/v1beta1',
  kind: 'Canary',
  metadata: { namespace, name },
  spec: {
    provider: 'istio',
    targetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' },
    service: { port: 80 },
    ...spec,
    // Flagger takes no shorter interval.
    analysis: { interval: '10s', threshold: 2, ...spec.analysis },
  },
});

export const configMap = (namespace: string, name: string, data = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { namespace, name },
  data,
});

export function ingress(namespace: string) {
  const backend = { service: { name: 'web', port: { number: 80 } } };
  const paths = [{ path: '/', pathType: 'Prefix', backend }];
  return {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'Ingress',
    metadata: { namespace, name: 'web' },
    spec: { rules: [{ host: `${namespace}.example.com`, http: { paths } }] },
  };
}

/** Has the API server refuse the pods of version 2, in the namespace's primary only. */
export function refusalOfPrimary(namespace: string) {
  const apiVersion = 'admissionregistration.k8s.io/v1';
  const metadata = { name: namespace };
  const rule = {
    apiGroups: [''],
    apiVersions: ['v1'],
    operations: ['CREATE'],
    resources: ['pods'],
  };
  const expression = `request.namespace != '${namespace}' || object.metadata.labels.app != 'web-primary' || !object.spec.containers[0].image.endsWith(':2')`;
  return [
    {
      apiVersion,
      kind: 'ValidatingAdmissionPolicy',
      metadata,
      spec: {
        matchConstraints: { resourceRules: [rule] },
        validations: [{ expression, message: 'no new pods today' }],
      },
    },
    {
      apiVersion,
      kind: 'ValidatingAdmissionPolicyBinding',
      metadata,
      spec: { policyName: namespace, validationActions: ['Deny'] },
    },
  ];
}
