import { capstan, folder, refusal } from '../__testUtils__/capstan';
import { FEW_REPLICAS, KATALOG, shop } from '../__testUtils__/katalogs';

function check(files, ...args) {
  const { status, stdout } = capstan(['check', '-o', 'json', ...args], {
    cwd: folder(files),
  });
  const results = JSON.parse(stdout).results.map(
    ({ outcome, policy, file, line, message }) =>
      `${outcome} ${policy} ${file}:${line ?? ''} ${message ?? ''}`.trim(),
  );
  return { status, results };
}

it.each([['forms/k.yaml'], ['forms'], ['--katalog=forms']])(
  'names the file and key of an error, given %s',
  argument => {
    const files = { 'forms/k.yaml': KATALOG.replace('services:', 'secrets:') };
    expect(check(files, argument)).toEqual({
      status: 1,
      results: [
        expect.stringMatching(
          /^fail capstan\/katalog forms\/k.yaml:\d+ spec.crds.shop.operatorBox.onReconcile.secrets: /,
        ),
      ],
    });
  },
);

it('reports a Katalog that is not YAML', () => {
  expect(check({ 'k.yaml': KATALOG.replace('kind: ', 'kind:\u00a0') })).toEqual(
    {
      status: 1,
      results: [
        expect.stringMatching(
          /^fail capstan\/katalog k.yaml:2 .*no-break space/,
        ),
      ],
    },
  );
});

it('warns of hasAnnotation on a checkbox and of a shadowed note, and fails for them if strict', () => {
  const files = {
    'k.yaml': `${KATALOG.replace(/\(eq \(get(.*?)\) "true"\)/, '(has$1)')}notes: {functions: [{name: min, expression: '1'}]}`,
  };
  const { status, results } = check(files, 'k.yaml');
  expect([status, results.length]).toEqual([0, 2]);
  expect(results).toEqual(
    expect.arrayContaining([
      expect.stringMatching(/^warn .*replicas: .*hasAnnotation/),
      expect.stringMatching(/^warn .*notes.functions.*shadows/),
    ]),
  );
  expect(check(files, 'k.yaml', '--strict').status).toBe(1);
});

it('checks resources against their rules, and their children against policies', () => {
  const files = {
    'policies/few.yaml': FEW_REPLICAS,
    'app/k.yaml': KATALOG,
    'app/a.yaml': shop('a'),
    'app/b.yaml': shop('b', { metadata: 'labels: {}' }),
  };
  expect(check(files, 'app', '-p', 'policies')).toEqual({
    status: 1,
    results: [
      'pass capstan/katalog app/k.yaml:',
      'pass capstan/katalog-rules app/a.yaml:1',
      'fail capstan/katalog-rules app/b.yaml:1 squad: Squad is required',
      'pass capstan/annotations app/a.yaml:1',
      'fail few app/a.yaml:1 Too many replicas',
    ],
  });
});

it('does not pass a file that is no Katalog', () => {
  const cwd = folder({ 'a.yaml': shop('a') });
  expect(refusal({ cwd }, ['check', 'a.yaml'])).toContain(
    'a.yaml is not a directory or a Katalog',
  );
});
