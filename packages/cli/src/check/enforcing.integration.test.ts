import { join } from 'node:path';
import {
  asArgo,
  capstan,
  configMap,
  folder,
  refusal,
  render,
} from '../__testUtils__/capstan';
import {
  ANY_FIELDS,
  bound,
  crd,
  namespace,
  object,
  rule,
  toStream,
} from './__testUtils__/objects';

const KEY = 'capstan/policy-warnings';
const NEVER = { validations: [{ expression: 'false', message: 'No.' }] };
const WARN = { validationActions: ['Warn'] };
const GUARDED = {
  matchResources: {
    namespaceSelector: {
      matchExpressions: [{ key: 'exempt', operator: 'DoesNotExist' }],
    },
  },
};
const SETTINGS = object('v1', 'ConfigMap', { name: 'settings' });

/** As Kubernetes mounts a ConfigMap. */
const mount = policies =>
  folder({
    '..2024/policies.yaml': toStream(policies),
    '..data': { link: '..2024' },
    'policies.yaml': { link: '..data/policies.yaml' },
  });

const sidecar = (policies, objects = [SETTINGS], env = {}) =>
  asArgo(
    folder({ 'app/all.yaml': toStream(objects) }),
    'app',
    {},
    { CAPSTAN_POLICY_PATH: mount(policies), ...env },
  );

function denial(options, args = ['render']) {
  const { status, stdout, stderr } = capstan(args, options);
  expect({ status, stdout }).toEqual({ status: 1, stdout: '' });
  return stderr;
}

const warningsOf = ([first]) => JSON.parse(first.metadata.annotations[KEY]);

it('denies in render and in stamp, naming the place', () => {
  const options = sidecar(bound('p', NEVER));
  const words =
    "ConfigMap settings: ValidatingAdmissionPolicy 'p' with binding 'p-binding' denied request: No.";
  expect(denial(options)).toContain(`all.yaml:2: ${words}`);
  expect(
    denial({ ...options, input: configMap('settings') }, ['stamp']),
  ).toContain(words);
});

it('changes nothing in an object that passes', () => {
  expect(
    render(
      sidecar(
        bound('p', {
          validations: [{ expression: "object.metadata.namespace == 'shop'" }],
        }),
      ),
    ),
  ).toEqual([SETTINGS]);
});

it('follows failurePolicy for what it could not evaluate', () => {
  const validations = [
    {
      expression:
        "authorizer.group('').resource('pods').check('get').allowed()",
    },
  ];
  const message =
    'Could not evaluate: only the cluster can answer the authorizer';
  expect(denial(sidecar(bound('p', { validations })))).toContain(message);
  const lenient = sidecar(bound('p', { validations, failurePolicy: 'Ignore' }));
  expect(warningsOf(render(lenient))).toEqual([
    { policy: 'p', binding: 'p-binding', message },
  ]);
});

describe('the warnings annotation', () => {
  const forged = object('v1', 'ConfigMap', {
    name: 'settings',
    annotations: { [KEY]: '[]' },
  });

  it('replaces a forged one', () => {
    expect(
      warningsOf(render(sidecar(bound('p', NEVER, WARN), [forged]))),
    ).toEqual([{ policy: 'p', binding: 'p-binding', message: 'No.' }]);
  });

  it('removes a forged one even without policies', () => {
    expect(render({ cwd: folder({ 'a.yaml': toStream([forged]) }) })).toEqual([
      SETTINGS,
    ]);
  });

  it('is bounded, and says how much is left out', () => {
    const validations = Array.from({ length: 100 }, (_, at) => ({
      expression: 'false',
      message: `${at} ${'é'.repeat(2000)}`,
    }));
    const objects = render(sidecar(bound('p', { validations }, WARN)));
    const warnings = warningsOf(objects);
    expect(
      Buffer.byteLength(objects[0].metadata.annotations[KEY]),
    ).toBeLessThanOrEqual(8192);
    expect(warnings.at(-1).message).toContain(
      `Not shown: ${101 - warnings.length} more`,
    );
  });
});

describe('a repository cannot weaken the policies', () => {
  it('by its own binding or policy of the same name', () => {
    const lax = bound('p', { validations: [{ expression: 'true' }] }, WARN);
    expect(denial(sidecar(bound('p', NEVER), [SETTINGS, ...lax]))).toContain(
      'No.',
    );
  });

  it('by labelling its Namespace', () => {
    const objects = [SETTINGS, namespace('shop', { exempt: 'yes' })];
    expect(denial(sidecar(bound('p', NEVER, GUARDED), objects))).toContain(
      'depends on the Namespace shop',
    );
    expect(
      denial(
        sidecar([...bound('p', NEVER, GUARDED), namespace('shop')], objects),
      ),
    ).toContain('request: No.');
    expect(
      render(sidecar([...bound('p', NEVER, GUARDED), objects[1]])),
    ).toEqual([SETTINGS]);
  });

  it('though its Namespace can bring a policy upon it', () => {
    const policies = bound('p', { ...NEVER, failurePolicy: 'Ignore' }, GUARDED);
    expect(denial(sidecar(policies, [SETTINGS, namespace('shop')]))).toContain(
      'request: No.',
    );
  });

  it('by supplying params', () => {
    const policies = bound(
      'p',
      {
        paramKind: { apiVersion: 'v1', kind: 'ConfigMap' },
        validations: [{ expression: "params.data.open == 'yes'" }],
      },
      { paramRef: { name: 'rules', parameterNotFoundAction: 'Deny' } },
    );
    const params = open =>
      object(
        'v1',
        'ConfigMap',
        { name: 'rules', namespace: 'shop' },
        { data: { open } },
      );
    expect(denial(sidecar(policies, [params('yes')]))).toContain(
      'no params found',
    );
    expect(
      denial(sidecar([...policies, params('no')], [params('yes')])),
    ).toContain('failed expression');
    expect(render(sidecar([...policies, params('yes')]))).toEqual([SETTINGS]);
  });

  describe('by what it says of a custom kind', () => {
    const matchConstraints = {
      resourceRules: [rule('example.com', 'widgets')],
    };
    const policies = bound(
      'p',
      { matchConstraints, validations: [{ expression: '!has(object.risky)' }] },
      GUARDED,
    );
    const widget = object(
      'example.com/v1',
      'Widget',
      { name: 'a', namespace: 'lab' },
      { risky: true },
    );

    it.each([
      ['plural', crd('Widget', 'others', 'Namespaced', ANY_FIELDS)],
      ['schema', crd('Widget', 'widgets', 'Namespaced', {})],
    ])('such as its %s', (_, definition) => {
      expect(
        denial(sidecar([...policies, namespace('lab')], [definition, widget])),
      ).toContain('failed expression');
    });

    it('such as that it lives in an exempt namespace', () => {
      const exempt = [...policies, namespace('lab', { exempt: 'yes' })];
      expect(denial(sidecar(exempt, [widget]))).toContain(
        'whether Widget is namespaced',
      );
      expect(
        render(
          sidecar(
            [...exempt, crd('Widget', 'widgets', 'Namespaced', ANY_FIELDS)],
            [widget],
          ),
        ),
      ).toEqual([widget]);
    });
  });

  it('by hiding an object in the items of another', () => {
    const box = object(
      'example.com/v1',
      'Box',
      { name: 'a' },
      { items: [SETTINGS] },
    );
    expect(
      denial(
        sidecar(bound('p', NEVER), [
          { apiVersion: 'v1', kind: 'List', items: [box] },
        ]),
      ),
    ).toContain('No.');
  });

  it('by variables or parameters', () => {
    const env = {
      ARGOCD_ENV_CAPSTAN_POLICY_PATH: '/nowhere',
      PARAM_CAPSTAN_POLICY_PATH: '',
    };
    expect(denial(sidecar(bound('p', NEVER), [SETTINGS], env))).toContain(
      'No.',
    );
    for (const name of ['policy', 'namespace']) {
      const ARGOCD_APP_PARAMETERS = JSON.stringify([{ name, string: 'other' }]);
      expect(
        refusal(
          sidecar(bound('p', NEVER), [SETTINGS], { ARGOCD_APP_PARAMETERS }),
        ),
      ).toContain(name);
    }
  });
});

it.each([
  ['missing', () => join(folder(), 'absent'), 'does not exist'],
  ['an empty directory', () => folder(), 'holds no manifests'],
  ['blank', () => '', 'must hold absolute paths'],
  ['relative', () => 'policies', 'must hold absolute paths'],
  [
    'without bindings',
    () => mount(bound('p', NEVER).slice(0, 1)),
    'has a binding',
  ],
  [
    'partly broken',
    () =>
      folder({
        'a.yaml': toStream(bound('p', NEVER, WARN)),
        'b.yaml': 'kind: [\n',
      }),
    'b.yaml',
  ],
])('renders nothing if the policy path is %s', (_, path, message) => {
  expect(
    refusal(sidecar([], [SETTINGS], { CAPSTAN_POLICY_PATH: path() })),
  ).toContain(message);
});
