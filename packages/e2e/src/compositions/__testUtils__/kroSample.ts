/* eslint-disable no-template-curly-in-string -- these are kro's expressions */
import type { KubeObject } from '@capstan-gitops/devcluster';
import { API, deploymentSpec, GROUP, image, PASSWORD } from './sample';

export function rgd(
  kind: string,
  schema: object,
  resources: object[],
): KubeObject {
  return {
    apiVersion: 'kro.run/v1alpha1',
    kind: 'ResourceGraphDefinition',
    metadata: {
      name: kind.toLowerCase(),
      labels: { tier: 'lab' },
      annotations: { 'farm.io/owner': 'platform' },
    },
    spec: {
      schema: { apiVersion: 'v1', group: GROUP, kind, ...schema },
      resources,
    },
  };
}

const NAME = '${schema.metadata.name}';

export const configMap = (metadata: object, data: object = { a: 'b' }) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata,
  data,
});

const server = {
  id: 'server',
  template: {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: NAME },
    spec: deploymentSpec(NAME, '${schema.spec.image}', '${schema.spec.port}'),
  },
};

const SERVER_FIELDS = {
  image: `string | default="${image('1')}" description="What to run"`,
  port: 'integer | default=8080 minimum=1',
};

export const KRO_SAMPLE: KubeObject[] = [
  // Its Deployment has no `readyWhen`, and so counts as ready once it exists.
  rgd(
    'Site',
    {
      spec: {
        ...SERVER_FIELDS,
        exposed: 'boolean | default=false',
        locales: '[]string | default=[]',
      },
    },
    [
      server,
      {
        id: 'credentials',
        template: {
          apiVersion: 'v1',
          kind: 'Secret',
          metadata: { name: NAME },
          data: { password: btoa(PASSWORD) },
        },
      },
      {
        id: 'service',
        includeWhen: ['${schema.spec.exposed}'],
        template: {
          apiVersion: 'v1',
          kind: 'Service',
          metadata: { name: NAME },
          spec: { selector: { app: NAME }, ports: [{ port: 80 }] },
        },
      },
      {
        id: 'texts',
        forEach: [{ locale: '${schema.spec.locales}' }],
        template: configMap({ name: `${NAME}-\${locale}` }),
      },
    ],
  ),
  rgd(
    'Worker',
    {
      spec: { ...SERVER_FIELDS, queue: 'string | required=true' },
      status: { available: '${server.status.availableReplicas}' },
    },
    [
      {
        id: 'queue',
        externalRef: {
          apiVersion: 'v1',
          kind: 'ConfigMap',
          metadata: { name: '${schema.spec.queue}' },
        },
      },
      {
        ...server,
        readyWhen: ['${server.status.availableReplicas > 0}'],
        template: {
          ...server.template,
          metadata: { name: NAME, labels: { queue: '${queue.data.a}' } },
        },
      },
    ],
  ),
];

/** kro accepts these only once the kinds that they use exist. */
export const NESTING_SAMPLE: KubeObject[] = [
  rgd('Shop', { spec: { image: SERVER_FIELDS.image } }, [
    {
      id: 'site',
      template: {
        apiVersion: API,
        kind: 'Site',
        metadata: { name: `${NAME}-site` },
        spec: { image: '${schema.spec.image}' },
      },
    },
    { id: 'route', template: configMap({ name: NAME, namespace: 'edge' }) },
  ]),
  rgd(
    'Tenant',
    { scope: 'Cluster', spec: { home: 'string | required=true' } },
    [
      {
        id: 'quota',
        template: configMap({ name: NAME, namespace: '${schema.spec.home}' }),
      },
    ],
  ),
];
