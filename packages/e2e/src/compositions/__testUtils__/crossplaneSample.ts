import type { KubeObject } from '@capstan-gitops/devcluster';
import { API, deploymentSpec, GROUP, image, PASSWORD } from './sample';

const namesOf = (kind: string) => ({ kind, plural: `${kind.toLowerCase()}s` });

/** Without a scope, it is written as for Crossplane 1. */
export function xrd(
  kind: string,
  properties: object,
  { claim, ...more }: { claim?: string; scope?: string } = {},
): KubeObject {
  const names = namesOf(kind);
  const spec = { type: 'object', properties };
  return {
    apiVersion: `apiextensions.crossplane.io/${more.scope ? 'v2' : 'v1'}`,
    kind: 'CompositeResourceDefinition',
    metadata: {
      name: `${names.plural}.${GROUP}`,
      labels: { tier: 'lab' },
      annotations: { 'farm.io/owner': 'platform' },
    },
    spec: {
      group: GROUP,
      names,
      claimNames: claim && namesOf(claim),
      versions: [
        {
          name: 'v1',
          served: true,
          referenceable: true,
          schema: { openAPIV3Schema: { type: 'object', properties: { spec } } },
        },
      ],
      ...more,
    },
  };
}

/** With `isNative`, it needs no function, which only Crossplane 1 allows. */
function composition(kind: string, resources: object[], isNative = false) {
  const input = {
    apiVersion: 'pt.fn.crossplane.io/v1beta1',
    kind: 'Resources',
    resources,
  };
  const functionRef = { name: 'function-patch-and-transform' };
  return {
    apiVersion: 'apiextensions.crossplane.io/v1',
    kind: 'Composition',
    metadata: { name: `${kind.toLowerCase()}-standard` },
    spec: {
      compositeTypeRef: { apiVersion: API, kind },
      ...(isNative
        ? { mode: 'Resources', resources }
        : {
            mode: 'Pipeline',
            pipeline: [{ step: 'compose', functionRef, input }],
          }),
    },
  };
}

const copy = (fromFieldPath: string, toFieldPath = fromFieldPath) => ({
  type: 'FromCompositeFieldPath',
  fromFieldPath,
  toFieldPath,
});

const text = (value: string) => ({ type: 'string', default: value });
const ALWAYS_READY = [{ type: 'None' }];

/** provider-nop reports the Ready condition that it is given. Synced is its own. */
const nop = (more: object = {}) => ({
  apiVersion: 'nop.crossplane.io/v1alpha1',
  kind: 'NopResource',
  spec: {
    forProvider: {
      fields: { password: PASSWORD },
      connectionDetails: [{ name: 'password', value: PASSWORD }],
      conditionAfter: [
        {
          time: '0s',
          conditionType: 'Ready',
          conditionStatus: 'True',
          conditionReason: 'Available',
        },
      ],
    },
    ...more,
  },
});

const READY = 'spec.forProvider.conditionAfter[0]';
const BUCKET_FIELDS = {
  /** The provider fails while this namespace, for the bucket's Secret, does not exist. */
  vault: text('vault'),
  bucketReady: text('True'),
  bucketReason: text('Available'),
};

/** Database, a claim → XDatabase → a server, and XBackup → a bucket. */
export const legacySample = (major: 1 | 2): KubeObject[] => [
  xrd(
    'XDatabase',
    {
      size: { ...text('small'), enum: ['small', 'large'], 'x-ui-order': 1 },
      ...BUCKET_FIELDS,
    },
    { claim: 'Database' },
  ),
  xrd('XBackup', BUCKET_FIELDS),
  composition(
    'XDatabase',
    [
      { name: 'server', base: nop() },
      {
        name: 'backup',
        base: { apiVersion: API, kind: 'XBackup', spec: {} },
        patches: Object.keys(BUCKET_FIELDS).map(it => copy(`spec.${it}`)),
      },
    ],
    major === 1,
  ),
  composition('XBackup', [
    {
      name: 'bucket',
      base: nop({ writeConnectionSecretToRef: {} }),
      patches: [
        copy('metadata.name', 'spec.writeConnectionSecretToRef.name'),
        copy('spec.vault', 'spec.writeConnectionSecretToRef.namespace'),
        copy('spec.bucketReady', `${READY}.conditionStatus`),
        copy('spec.bucketReason', `${READY}.conditionReason`),
      ],
    },
  ]),
];

const CONTAINER = 'spec.template.spec.containers[0]';
const settings = (metadata: object = {}) => ({
  name: 'settings',
  base: { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { a: 'b' } },
  readinessChecks: ALWAYS_READY,
});

/** What only Crossplane 2 has: App, in a namespace, and Network, in none. */
export const MODERN_SAMPLE: KubeObject[] = [
  xrd(
    'App',
    { image: text(image('1')), port: { type: 'integer', default: 8080 } },
    { scope: 'Namespaced' },
  ),
  xrd('Network', {}, { scope: 'Cluster' }),
  composition('App', [
    {
      name: 'server',
      base: {
        apiVersion: 'apps/v1',
        kind: 'Deployment',
        spec: deploymentSpec('', '', 0),
      },
      patches: [
        copy('metadata.name'),
        copy('metadata.name', 'spec.selector.matchLabels.app'),
        copy('metadata.name', 'spec.template.metadata.labels.app'),
        copy('spec.image', `${CONTAINER}.image`),
        copy('spec.port', `${CONTAINER}.ports[0].containerPort`),
      ],
      readinessChecks: [
        {
          type: 'MatchCondition',
          matchCondition: { type: 'Available', status: 'True' },
        },
      ],
    },
    settings(),
    {
      name: 'credentials',
      base: {
        apiVersion: 'v1',
        kind: 'Secret',
        data: { password: btoa(PASSWORD) },
      },
      readinessChecks: ALWAYS_READY,
    },
  ]),
  composition('Network', [
    { name: 'subnet', base: nop() },
    settings({ namespace: 'edge' }),
  ]),
];
