import fc from 'fast-check';
import { readPolicySet, Reviewer } from './index';

// What a real API server can confirm is tested against one, beside the command.

const apiVersion = 'admissionregistration.k8s.io/v1';
const EVERYTHING = {
  apiGroups: ['*'],
  apiVersions: ['*'],
  operations: ['*'],
  resources: ['*'],
};
const MAP = {
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'a' },
  data: { long: `${'a'.repeat(50_000)}!` },
};

function review(
  expression,
  { object = MAP, spec = {}, rule = {}, matchResources = {} }: any = {},
) {
  const metadata = { name: 'p' };
  const objects = [
    {
      apiVersion,
      kind: 'ValidatingAdmissionPolicy',
      metadata,
      spec: {
        matchConstraints: { resourceRules: [{ ...EVERYTHING, ...rule }] },
        validations: [{ expression }],
        ...spec,
      },
    },
    {
      apiVersion,
      kind: 'ValidatingAdmissionPolicyBinding',
      metadata,
      spec: { policyName: 'p', validationActions: ['Deny'], matchResources },
    },
  ];
  const policies = readPolicySet(
    objects.map(it => ({ object: it, place: 'p.yaml' })),
  );
  return new Reviewer(policies, { namespace: 'shop' }).review(object)[0];
}

const outcomeOf = (expression, options = {}) =>
  review(expression, options)?.outcome;

describe('what only the cluster knows', () => {
  const USER = "request.userInfo.username == 'a'";

  it.each([
    [USER, 'unknown'],
    [`!(${USER})`, 'unknown'],
    [`${USER} || true`, 'pass'],
    [`${USER} && false`, 'fail'],
    [`object.missing == 1 || ${USER}`, 'unknown'],
    [`[1, 2].exists(i, ${USER} || i == 2)`, 'pass'],
    ["request.?userInfo.?username.orValue('') == ''", 'unknown'],
    ["authorizer.requestResource.check('get').allowed()", 'unknown'],
    ["namespaceObject.metadata.name == 'shop'", 'pass'],
    ["!('exempt' in namespaceObject.metadata.labels)", 'unknown'],
    ['namespaceObject.metadata.labels.all(key, true)', 'unknown'],
    ['!has(namespaceObject.metadata.annotations)', 'unknown'],
    ["has(object.metadata.uid) && object.metadata.uid != ''", 'unknown'],
  ])('makes %s %s', (expression, outcome) => {
    expect(outcomeOf(expression)).toBe(outcome);
  });

  it.each([
    [
      'a Namespace label',
      {
        matchResources: { namespaceSelector: { matchLabels: { env: 'prod' } } },
      },
    ],
    [
      'a match condition',
      { spec: { matchConditions: [{ name: 'c', expression: USER }] } },
    ],
  ])('such as %s, matters only if the object would fail', (_, options) => {
    expect([outcomeOf('true', options), outcomeOf('false', options)]).toEqual([
      'pass',
      'unknown',
    ]);
  });

  it("does not include a Namespace's name", () => {
    const named = name => ({
      matchResources: {
        namespaceSelector: {
          matchLabels: { 'kubernetes.io/metadata.name': name },
        },
      },
    });
    expect([
      outcomeOf('false', named('shop')),
      outcomeOf('false', named('lab')),
    ]).toEqual(['fail', undefined]);
  });

  it('includes a generated name', () => {
    const object = { ...MAP, metadata: { generateName: 'a-' } };
    expect(outcomeOf("object.metadata.name != 'b'", { object })).toBe(
      'unknown',
    );
  });

  it('includes the fields that differ in another version', () => {
    const object = {
      apiVersion: 'autoscaling/v1',
      kind: 'HorizontalPodAutoscaler',
      metadata: { name: 'a' },
      spec: { maxReplicas: 3 },
    };
    const options = { object, rule: { apiVersions: ['v2'] } };
    expect(
      outcomeOf(
        "object.apiVersion == 'autoscaling/v2' && object.spec.minReplicas == 1",
        options,
      ),
    ).toBe('pass');
    expect(outcomeOf('!has(object.spec.metrics)', options)).toBe('unknown');
  });
});

// Kubernetes 1.34 refuses these in a new policy, so no server confirms them.
it.each([
  '[1, 2, 3, 4].slice(1, 3) == [2, 3]',
  '[[1], [2, 3]].flatten() == [1, 2, 3] && [[[1]], [[2]]].flatten(2) == [1, 2]',
  '[2, 1, 2].distinct() == [2, 1]',
  '[1, 2].reverse() == [2, 1]',
  "['b', 'a'].sort() == ['a', 'b']",
  "['bb', 'c', 'aaa'].sortBy(word, size(word)) == ['c', 'bb', 'aaa']",
  'lists.range(3) == [0, 1, 2]',
  "[1, 2].includes(2) && 'a'.includes('a') && !'ab'.includes('a')",
])('holds that %s', expression => {
  expect(review(expression)).toEqual({
    policy: 'p',
    binding: 'p',
    outcome: 'pass',
    denies: false,
  });
});

it('makes the request for a Namespace in that namespace, as the server does', () => {
  const object = {
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name: 'lab' },
  };
  expect(
    outcomeOf("request.namespace == 'lab' && namespaceObject == null", {
      object,
    }),
  ).toBe('pass');
});

describe('an expression that does not compile', () => {
  it.each([
    ['true &&\n  )', 'syntax error at 2:3'],
    ['objet.kind == 1', "undeclared reference to 'objet'"],
    ['variables.absent', "undeclared reference to 'variables'"],
    ['params == null', "undeclared reference to 'params'"],
    ["true || 'a'.shout()", "there is no method 'shout' with 0 arguments"],
    ['has(object)', 'has() takes one field'],
    [`${'!'.repeat(50_000)}true`, 'nested too deeply'],
    [`${'('.repeat(300)}true${')'.repeat(300)}`, 'maxDepth'],
  ])('is never a pass (%#)', (expression, message) => {
    expect(review(expression)).toMatchObject({
      outcome: 'unknown',
      denies: true,
      message: expect.stringContaining(message),
    });
  });

  it('is the worst that any text can be', () => {
    const pieces = [
      'object',
      '.',
      '?',
      '[',
      ']',
      '{',
      '}',
      '(',
      ')',
      ',',
      ':',
      '1',
      '5',
      "'a'",
      "b'é'",
      'x',
      '.all(x,',
      '.map(',
      'has(',
      'size(',
      '.format(',
      '==',
      '-',
      '||',
      'data',
      '__proto__',
      'constructor',
    ];
    fc.assert(
      fc.property(
        fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 8 }),
        parts => {
          expect(['pass', 'fail', 'unknown']).toContain(
            outcomeOf(parts.join('')),
          );
        },
      ),
      { seed: 1, numRuns: 1000 },
    );
  });
});

describe('a costly expression', () => {
  const doubled = start => `[${start}]${'.map(x, x + x)'.repeat(40)}`;
  it.each([
    'lists.range(1000).all(a, lists.range(1000).all(b, lists.range(1000).all(c, true))) || true',
    'size(lists.range(9000000000)) > 0',
    `size(${doubled("'a'")}[0]) > 0`,
    `size(${doubled('[1]')}[0]) > 0`,
    `[[1]]${'.map(x, [x, x])'.repeat(60)}.all(x, x == x)`,
    "size(object.data.long.replace('', object.data.long)) > 0",
    "lists.range(9000).all(i, !object.data.long.matches('^(a{30}){30}b'))",
  ])('is stopped (%#)', expression => {
    expect(review(expression)).toMatchObject({
      denies: true,
      message: expect.stringMatching(/cost limit|too many steps/),
    });
  });

  it('is not made by a pattern that backtracks', () => {
    expect(outcomeOf("!object.data.long.matches('^(a+)+$')")).toBe('pass');
  });
});

it('takes an object of any shape, and leaves it as it was', () => {
  const keys = fc.constantFrom(
    ...'spec template metadata labels containers resources limits requests ports name __proto__'.split(
      ' ',
    ),
  );
  const kinds = fc.constantFrom(
    ['v1', 'Pod'],
    ['v1', 'Service'],
    ['v1', 'Namespace'],
    ['batch/v1', 'Job'],
    ['apps/v1', 'StatefulSet'],
    ['a.b/v1', 'C'],
  );
  fc.assert(
    fc.property(
      kinds,
      fc.object({
        key: keys,
        maxDepth: 4,
        values: [fc.constantFrom(null, 0, 1.5, '', 'a', true)],
      }),
      ([version, kind], body) => {
        const object = { ...body, apiVersion: version, kind };
        const before = JSON.stringify(object);
        expect(outcomeOf('has(object.kind)', { object })).toBe('pass');
        expect(JSON.stringify(object)).toBe(before);
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});
