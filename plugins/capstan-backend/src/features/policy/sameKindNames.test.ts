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

it("keeps the results of a batch Job from Volcano's Job of that name", async () => {
  const group = 'batch.volcano.sh';
  const claim = name => ({ annotations: { 'farm.io/component': name } });
  const volcano = object(`${group}/v1`, 'Job', 'train', claim('model'));
  const cron = object('batch/v1', 'CronJob', 'nightly', claim('report'));
  const batch = object('batch/v1', 'Job', 'train', {
    ownerReferences: [{ kind: 'CronJob', ...cron.metadata }],
  });
  const batchPod = object('v1', 'Pod', 'train-1', {
    ownerReferences: [{ kind: 'Job', ...batch.metadata }],
  });
  const objects = [
    volcano,
    cron,
    batch,
    batchPod,
    reportOn(volcano, 'on-volcano'),
    reportOn(batch, 'on-batch'),
    reportOn(batchPod, 'on-pod'),
    reportOn(object('batch/v1', 'Job', 'nightly-29000000'), 'on-gone-job'),
    reportOn(object('v1', 'Pod', 'train-x7k2p'), 'on-gone-pod'),
  ];
  const extraKinds = [{ group, kind: 'Job', plural: 'jobs', version: 'v1' }];
  const policiesOf = async name => {
    const { items } = await policyPage(objects, name, [], extraKinds);
    return items.map(it => it.policy);
  };

  expect(await policiesOf('model')).toEqual(['on-volcano']);
  expect(await policiesOf('report')).toEqual([
    'on-batch',
    'on-gone-job',
    'on-gone-pod',
    'on-pod',
  ]);
});
