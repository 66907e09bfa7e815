import {
  capstan,
  component,
  configMap,
  deployment,
  folder,
  refusal,
} from '../__testUtils__/capstan';
import { bound, namespace, rule, toStream } from './__testUtils__/objects';

const POLICY = `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: replicas
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}
  validations:
    - expression: >
        object.spec.replicas
        >= 2
      messageExpression: "'Run two replicas, not ' + string(object.spec.replicas) + '.'"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: everywhere
spec:
  policyName: replicas
  validationActions: [Deny]
`;

const APP = {
  'app/all.yaml': `${configMap('settings')}---\n${deployment('cart')}`,
  'app/catalog-info.yaml': component('cart'),
};

const check = (files, ...args) =>
  capstan(['check', 'app', ...args], { cwd: folder(files) });
const withPolicy = (policy, ...args) =>
  check({ ...APP, 'p.yaml': policy }, '-p', 'p.yaml', ...args);
const complaints = files => {
  const { status, stdout } = check(files, '-o', 'json', '--recurse');
  const results = JSON.parse(stdout).results.filter(
    it => it.outcome !== 'pass',
  );
  return [
    status,
    ...results.map(it => `${it.outcome} ${it.file}:${it.line} ${it.message}`),
  ];
};

describe('reports', () => {
  it('names the file, the line, the object and the policy', () => {
    expect(withPolicy(POLICY, '-n', 'shop')).toMatchObject({
      status: 1,
      stdout: `app/all.yaml:6  Deployment shop/cart
  FAIL  replicas (binding everywhere)
        Run two replicas, not 1.

Checked 3 objects against 1 policy: 2 passed, 0 warnings, 1 failed, 0 could not be evaluated.
`,
    });
  });

  it('gives JSON', () => {
    const { summary, results } = JSON.parse(
      withPolicy(POLICY, '--format', 'json').stdout,
    );
    expect(summary).toEqual({
      checked: 3,
      policies: 1,
      pass: 2,
      warn: 0,
      fail: 1,
      couldNotEvaluate: 0,
    });
    expect(results.at(-1)).toEqual({
      outcome: 'fail',
      policy: 'replicas',
      binding: 'everywhere',
      message: 'Run two replicas, not 1.',
      resource: {
        apiVersion: 'apps/v1',
        kind: 'Deployment',
        namespace: 'default',
        name: 'cart',
      },
      file: 'app/all.yaml',
      line: 6,
      blocks: true,
    });
  });

  it("gives SARIF with paths from the repository's root", () => {
    const root = folder({
      '.git/HEAD': '',
      'my app/a.yaml': deployment('cart'),
      'p.yaml': POLICY,
    });
    const { stdout } = capstan(['check', '-p', '../p.yaml', '-o', 'sarif'], {
      cwd: `${root}/my app`,
    });
    const physicalLocation = {
      artifactLocation: { uri: 'my%20app/a.yaml' },
      region: { startLine: 1 },
    };
    expect(JSON.parse(stdout)).toMatchObject({
      version: '2.1.0',
      runs: [
        {
          tool: { driver: { name: 'capstan', rules: [{ id: 'replicas' }] } },
          results: [
            {
              ruleId: 'replicas',
              ruleIndex: 0,
              level: 'error',
              message: {
                text: 'Deployment default/cart: Run two replicas, not 1.',
              },
              locations: [{ physicalLocation }],
            },
          ],
        },
      ],
    });
  });

  it('keeps control characters out of the text', () => {
    const policy = bound('p', {
      validations: [{ expression: 'false', message: 'a\x1b[2Jb' }],
    });
    expect(withPolicy(toStream(policy)).stdout).toContain('a[2Jb');
  });
});

describe('exit status', () => {
  const USER = "request.userInfo.username == 'a'";
  it.each([
    ['true', 'Fail', 'Deny', 0, 0],
    ['false', 'Ignore', 'Deny', 1, 1],
    ['false', 'Fail', 'Warn', 0, 1],
    [USER, 'Fail', 'Deny', 2, 2],
    [USER, 'Ignore', 'Deny', 0, 2],
  ])(
    'for %s under %s and %s is %i, and %i if strict',
    (expression, failurePolicy, action, usual, strict) => {
      const policy = toStream(
        bound(
          'p',
          { failurePolicy, validations: [{ expression }] },
          { validationActions: [action] },
        ),
      );
      expect([
        withPolicy(policy).status,
        withPolicy(policy, '--strict').status,
      ]).toEqual([usual, strict]);
    },
  );

  it("believes the application's own Namespace, unless asked to judge as render does", () => {
    const namespaceSelector = { matchLabels: { guarded: 'yes' } };
    const policy = bound(
      'p',
      { validations: [{ expression: 'false' }] },
      { matchResources: { namespaceSelector } },
    );
    const files = {
      ...APP,
      'app/ns.yaml': toStream([namespace('default')]),
      'p.yaml': toStream(policy),
    };
    expect([
      check(files, '-p', 'p.yaml').status,
      check(files, '-p', 'p.yaml', '--as-render').status,
    ]).toEqual([0, 2]);
  });

  it('shows policies what render stamps', () => {
    const policy = bound('p', {
      matchConstraints: { resourceRules: [rule('apps', 'deployments')] },
      validations: [
        {
          expression:
            "object.metadata.annotations['farm.io/owner'] == 'retail'",
        },
      ],
    });
    expect(withPolicy(toStream(policy), '-v')).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('PASS  p '),
    });
  });
});

describe('policy files', () => {
  it('reads CRLF, a byte order mark and empty documents as it reads clean text', () => {
    const messy = `\uFEFF---\n---\n${POLICY}---\n# nothing\n`.replaceAll(
      '\n',
      '\r\n',
    );
    expect(withPolicy(messy).stdout).toBe(withPolicy(POLICY).stdout);
  });

  it('reads UTF-16, stray spaces and accents', () => {
    const accented = POLICY.replace('Run two replicas', 'Deux répliques');
    const spaced = accented.replaceAll(':\n', ':  \n');
    const { stdout } = withPolicy(Buffer.from(`\uFEFF${spaced}`, 'utf16le'));
    expect(stdout).toContain('Deux répliques, not ');
    expect(stdout).toBe(withPolicy(accented).stdout);
  });

  it.each([
    [
      POLICY.replace('validations:', 'validation:'),
      /p\.yaml:1: ValidatingAdmissionPolicy replicas: spec: Unrecognized key: "validation"/,
    ],
    [
      POLICY.replace('[Deny]', '[deny]'),
      /p\.yaml:15: .* spec\.validationActions\[0\]: .*"Deny"/,
    ],
    [
      POLICY.replace('Binding', 'binding'),
      /kind must be written ValidatingAdmissionPolicyBinding/,
    ],
    [
      `${POLICY}---\n${POLICY.replace('>= 2', '>= 1')}`,
      /p\.yaml:23: .* p\.yaml:1 defines it differently/,
    ],
    [POLICY.replace('[apps]', '[apps'), /p\.yaml:8: /],
    [
      `${POLICY}  matchResources: {objectSelector: {matchLabels: {app: cart.}}}\n`,
      /matchLabels\.app: is not a valid label value/,
    ],
    ['# nothing\n', /p\.yaml holds no manifests/],
    [configMap('a'), /there is no ValidatingAdmissionPolicy in p\.yaml/],
  ])('refuses a wrong one (%#)', (policy, message) => {
    const cwd = folder({ ...APP, 'p.yaml': policy });
    expect(refusal({ cwd }, ['check', 'app', '-p', 'p.yaml'])).toMatch(message);
  });

  it('refuses a misspelt policyName, which leaves nothing to evaluate', () => {
    const policy = POLICY.replace(
      'policyName: replicas',
      'policyName: replica',
    );
    const cwd = folder({ ...APP, 'p.yaml': policy });
    expect(
      refusal({ cwd }, ['check', 'app', '-p', 'p.yaml', '--strict']),
    ).toMatch(
      /p.yaml:1: ValidatingAdmissionPolicy replicas: no binding names it.*\n.*there is no policy replica,/,
    );
  });

  it.each([
    ['[deployments]', '[deployment]', 'write "deployments"'],
    [
      '[deployments]',
      '[Deployments]',
      '"Deployments" in a rule matches nothing',
    ],
    ['[apps]', '[apps/v1]', '"apps/v1" in a rule matches nothing'],
  ])('reports a rule with, for %s, %s', (right, wrong, message) => {
    expect(withPolicy(POLICY.replace(right, wrong)).stdout).toContain(message);
  });

  it('refuses a directory with nothing to check', () => {
    expect(
      refusal({ cwd: folder({ 'a/a.yaml': configMap('a') }) }, ['check']),
    ).toContain('add --recurse');
  });
});

describe('catalog-info files', () => {
  const entity = component('cart');
  it.each([
    [
      entity.replace('  lifecycle: production\n', ''),
      /^fail app\/catalog-info.yaml:1 .*required property 'lifecycle'/,
    ],
    [
      `${entity}---\n${component('a b')}`,
      /^fail app\/catalog-info.yaml:10 "metadata.name" is not valid/,
    ],
    [`${entity}owner: a\n`, /^fail .*owner/],
    [`${entity}  dependsOn: [db]\n`, /^fail .*"db" must be a ref with a kind/],
    [component('cart', '"group:"'), /^fail .*"group:"/],
    [entity.replace('v1alpha1', 'v1'), /^fail .*apiVersion must be/],
    [
      `${entity}  type: twice\n`,
      /^fail app\/catalog-info.yaml:9 the key "type" appears twice/,
    ],
  ])('fails what the catalog would refuse (%#)', (text, message) => {
    expect(complaints({ ...APP, 'app/catalog-info.yaml': text })).toEqual([
      1,
      expect.stringMatching(message),
    ]);
  });

  it('warns of an owner that the catalog takes, but cannot find', () => {
    const text = component('cart', 'Team A');
    expect(complaints({ ...APP, 'app/catalog-info.yaml': text })).toEqual([
      0,
      expect.stringMatching(/^warn .*spec.owner: "Team A" is not stamped/),
    ]);
  });

  it('warns of a misspelt API group', () => {
    const text = entity.replace('backstage.io', 'backstage.oi');
    expect(complaints({ ...APP, 'app/catalog-info.yaml': text })).toEqual([
      0,
      expect.stringMatching(/^warn .*no Component of apiVersion backstage.oi/),
    ]);
  });

  it('accepts placeholders, and warns of a kind that needs a plugin', () => {
    const api = `${entity.replace('Component', 'API')}  definition: {$text: ./api.yaml}\n`;
    const files = {
      ...APP,
      'app/more/catalog-info.yaml': `${api}---\n${entity.replace('Component', 'Squad')}`,
    };
    expect(complaints(files)).toEqual([
      0,
      expect.stringMatching(
        /^warn app\/more\/catalog-info.yaml:11 .*no kind Squad/,
      ),
    ]);
  });
});

describe('annotations', () => {
  const annotated = (name, text) =>
    deployment(name).replace('spec:', `  annotations: {${text}}\nspec:`);
  it.each([
    [
      'farm.io/component: cart, farm.io/ownr: a',
      1,
      /^fail app\/a.yaml:1 farm.io\/ownr: /,
    ],
    [
      'farm.io/component: My Cart',
      0,
      /^warn app\/a.yaml:1 farm.io\/component: /,
    ],
  ])('reads %s as the catalog does', (text, status, message) => {
    expect(complaints({ 'app/a.yaml': annotated('a', text) })).toEqual([
      status,
      expect.stringMatching(message),
    ]);
  });

  it('warns when workloads disagree', () => {
    const [a, b] = ['a', 'b'].map(name =>
      annotated(name, `farm.io/component: cart, farm.io/owner: ${name}`),
    );
    expect(complaints({ 'app/a.yaml': a, 'app/b.yaml': b })).toEqual([
      0,
      expect.stringMatching(/^warn app\/b.yaml:1 .*disagree on the owner/),
    ]);
  });
});

it('gives no pass when the policies meet no object', () => {
  const cwd = folder({
    'app/catalog-info.yaml': component('cart'),
    'app/deploy/cart.yaml': deployment('cart'),
    'p.yaml': POLICY,
  });
  expect(refusal({ cwd }, ['check', 'app', '-p', 'p.yaml'])).toContain(
    'app has no Kubernetes objects to check; for subdirectories, add --recurse',
  );
  expect(capstan(['check', 'app'], { cwd }).status).toBe(0);
});
