import { type KubeObject, namespaceNamed } from '../../kubernetes/objects';
import { standInKind } from '../crds';
import { CERTS, STREAMS } from './apis';

const OLM = 'operators.coreos.com/v1alpha1';
const RBAC = 'rbac.authorization.k8s.io';
export const STREAM_OPERATOR = 'stream-operator';
export const CERT_KEEPER = 'cert-keeper';

export const OLM_KINDS = ['ClusterServiceVersion', 'Subscription'].map(kind =>
  standInKind(OLM, kind),
);

/** Binds a ClusterRole of one rule to a ServiceAccount. */
export function grant(
  name: string,
  rule: object,
  account: { name: string; namespace: string },
): KubeObject[] {
  const common = { apiVersion: `${RBAC}/v1`, metadata: { name } };
  return [
    { ...common, kind: 'ClusterRole', rules: [rule] },
    {
      ...common,
      kind: 'ClusterRoleBinding',
      roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name },
      subjects: [{ kind: 'ServiceAccount', ...account }],
    },
  ];
}

/** A manager, in a namespace of its name, that may write the status of some kinds. */
function manager(
  name: string,
  version: string,
  group: string,
  plurals: string[],
  moreLabels = {},
): KubeObject[] {
  const metadata = { name, namespace: name };
  const selector = { 'app.kubernetes.io/name': name };
  const labels = {
    ...selector,
    'app.kubernetes.io/version': version,
    ...moreLabels,
  };
  const container = {
    name: 'manager',
    image: `registry.example.com/stand-ins/${name}:${version}`,
    ports: [
      { name: 'metrics', containerPort: 8080 },
      { name: 'webhook', containerPort: 9443 },
    ],
    resources: { limits: { memory: '128Mi' } },
  };
  return [
    namespaceNamed(name),
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
    ...grant(
      name,
      {
        apiGroups: [group],
        resources: plurals.map(plural => `${plural}/status`),
        verbs: ['update', 'patch'],
      },
      metadata,
    ),
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: { ...metadata, labels },
      spec: {
        replicas: 2,
        selector: { matchLabels: selector },
        template: {
          metadata: { labels: selector },
          spec: { serviceAccountName: name, containers: [container] },
        },
      },
    },
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata,
      spec: { selector, ports: [{ port: 443, targetPort: 9443 }] },
    },
  ];
}

export function webhook(
  name: string,
  group: string,
  plural: string,
  options: {
    kind: 'Validating' | 'Mutating';
    failurePolicy: string;
    ca: string;
  },
): KubeObject {
  return {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: `${options.kind}WebhookConfiguration`,
    metadata: { name },
    webhooks: [
      {
        name: `${plural}.${group}`,
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
        failurePolicy: options.failurePolicy,
        // No container runs, so the API server must never make the call.
        matchConditions: [{ name: 'stand-in', expression: 'false' }],
        rules: [
          {
            apiGroups: [group],
            apiVersions: ['*'],
            resources: [plural],
            operations: ['CREATE', 'UPDATE'],
          },
        ],
        clientConfig: {
          service: { name, namespace: name },
          caBundle: Buffer.from(options.ca).toString('base64'),
        },
      },
    ],
  };
}

/** What OLM would leave behind. A `target` other than `version` waits for approval. */
export function streamOperator(version: string, target: string): KubeObject[] {
  const namespace = STREAM_OPERATOR;
  const release = (of: string) => `${STREAM_OPERATOR}.v${of}`;
  const name = release(version);
  const owned = ['Topic', 'ConsumerGroup'].map(kind => ({
    kind,
    name: `${kind.toLowerCase()}s.${STREAMS}`,
    version: 'v1',
  }));
  return [
    ...manager(
      STREAM_OPERATOR,
      version,
      STREAMS,
      ['topics', 'consumergroups'],
      { 'olm.owner': name, 'olm.owner.namespace': namespace },
    ),
    {
      apiVersion: OLM,
      kind: 'ClusterServiceVersion',
      metadata: { name, namespace },
      spec: {
        displayName: 'Stream Operator',
        description: 'A stand-in for an operator that runs message streams.',
        provider: { name: 'the demo, as a stand-in' },
        version,
        customresourcedefinitions: { owned },
        install: {
          strategy: 'deployment',
          spec: { deployments: [{ name: STREAM_OPERATOR }] },
        },
      },
      status: { phase: 'Succeeded', reason: 'InstallSucceeded' },
    },
    {
      apiVersion: OLM,
      kind: 'Subscription',
      metadata: { name: STREAM_OPERATOR, namespace },
      spec: {
        name: STREAM_OPERATOR,
        channel: 'stable',
        installPlanApproval: 'Manual',
      },
      status: {
        installedCSV: name,
        currentCSV: release(target),
        state: target === version ? 'AtLatestKnown' : 'UpgradePending',
      },
    },
  ];
}

export const certKeeper = (version: string) =>
  manager(CERT_KEEPER, version, CERTS, ['certificates', 'issuers']);
