import { policyPage } from './__testUtils__/replay';

const KNATIVE = 'serving.knative.dev';
const kind = {
  group: KNATIVE,
  kind: 'Service',
  plural: 'services',
  versions: ['v1'],
};

const object = (apiVersion, type, name, metadata = {}) => ({
  apiVersion,
  kind: type,
  metadata: { namespace: 'shop', name, uid: apiVersion + name, ...metadata },
});

const reportOn = ({ apiVersion, kind: type, metadata }, policy) => ({
  ...object('wgpolicyk8s.io/v1alpha2', 'PolicyReport', policy),
  scope: { apiVersion, kind: type, name: metadata.name, uid: metadata.uid },
  results: [{ policy, result: 'fail' }],
});

const knative = object(`${KNATIVE}/v1`, 'Service', 'cart', {
  annotations: {
    'farm.io/component': 'function',
    'capstan/policy-warnings': '[{"policy":"warned"}]',
  },
});
const core = object('v1', 'Service', 'cart', {
  annotations: { 'farm.io/component': 'proxy' },
});
const pod = object('v1', 'Pod', 'cart-1', {
  ownerReferences: [{ kind: 'Service', ...knative.metadata }],
});
const OBJECTS = [
  knative,
  core,
  pod,
  reportOn(knative, 'on-knative'),
  reportOn(core, 'on-core'),
  reportOn(pod, 'on-pod'),
];

it.each([
  [
    'function',
    [
      ['on-knative', 'Service', KNATIVE],
      ['on-pod', 'Pod', undefined],
      ['warned', 'Service', KNATIVE],
    ],
  ],
  ['proxy', [['on-core', 'Service', undefined]]],
])(
  'gives %s only its own results, where two Services share a name',
  async (name, expected) => {
    const { items } = await policyPage(OBJECTS, name, [kind]);
    expect(
      items.map(({ policy, objects: [it] }) => [policy, it.kind, it.group]),
    ).toEqual(expected);
  },
);
