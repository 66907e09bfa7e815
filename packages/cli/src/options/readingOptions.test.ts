import { parseFlags, parseParameters } from '.';
import { RENDER_OPTIONS } from '../render/options';

const flags = (...args) => parseFlags(RENDER_OPTIONS, args);
const parameters = (value, env = {}) =>
  parseParameters(
    RENDER_OPTIONS,
    {
      ARGOCD_APP_PARAMETERS: Array.isArray(value)
        ? JSON.stringify(value)
        : value,
      ...env,
    },
    'refuse',
  );

it('reads flags in each of their forms', () => {
  expect(
    flags(
      '-R',
      '--skip-crds=false',
      '-ojson',
      '-f',
      'a',
      '--values=b',
      '--set=a=b=',
      '--name-suffix',
      '-x',
      '--name-prefix=--y',
      'dir',
      '--',
      '--z',
    ),
  ).toEqual({
    values: {
      recurse: true,
      'skip-crds': false,
      output: 'json',
      values: ['a', 'b'],
      set: [['a', 'b=']],
      'name-suffix': '-x',
      'name-prefix': '--y',
    },
    positionals: ['dir', '--z'],
  });
});

it('takes nothing after the equals sign as an empty value', () => {
  expect(flags('--include=', 'dir')).toEqual({
    values: { include: '' },
    positionals: ['dir'],
  });
});

it.each([
  [['--recursive'], '--recursive is not an option'],
  [['--constructor'], '--constructor is not an option'],
  [['--include'], '--include needs a value'],
  [['--include', '--recurse'], '--include needs a value'],
  [['--output', 'xml'], '--output must be one of: yaml, json'],
  [['--set', 'a'], '--set must have the form KEY=VALUE'],
  [['--recurse=maybe'], '--recurse must be true or false'],
])('refuses the flags %j', (args, message) => {
  expect(() => flags(...args)).toThrow(message);
});

it.each([
  undefined,
  '',
  'null',
  '[]',
  '[{"name":"recurse"},{"name":"values","array":[""]},{"name":"include","string":""}]',
])('finds no parameters in %s', value => expect(parameters(value)).toEqual({}));

it('adds repeated lists and maps together, and takes the last of a single value', () => {
  expect(
    parameters([
      { name: 'values', array: ['a'] },
      { name: 'values', string: 'b' },
      { name: 'set', map: { a: '1', empty: '' } },
      { name: 'set', array: ['a=2'] },
      { name: 'recurse', string: 'false' },
      { name: ' Recurse', string: 'True ' },
    ]),
  ).toEqual({
    values: ['a', 'b'],
    set: [
      ['a', '1'],
      ['empty', ''],
      ['a', '2'],
    ],
    recurse: true,
  });
});

it("replaces Argo CD's build variables, and refuses any other", () => {
  const env = {
    ARGOCD_APP_NAME: 'cart',
    TOKEN: 'secret',
    ARGOCD_APP_SOURCE_REPO_URL: 'https://u:p@example.com/a',
  };
  const set = a => parameters([{ name: 'set', map: { a } }], env).set;
  expect(set('${ARGOCD_APP_NAME} $$ARGOCD_APP_NAME')).toEqual([
    ['a', 'cart $ARGOCD_APP_NAME'],
  ]);
  expect(() => set('$TOKEN')).toThrow('write $$ for a dollar sign');
  expect(() => set('$ARGOCD_APP_SOURCE_REPO_URL')).toThrow('credentials');
});

it.each([
  ['{', 'is not a JSON array'],
  ['[1]', 'is not a JSON array'],
  [
    [{ name: 'recursive' }],
    '"recursive" is not a plugin parameter; use one of: environment,',
  ],
  ...['root', 'namespace', 'output', 'repo-url', 'policy'].map(name => [
    [{ name, string: 'x' }],
    'is not a plugin parameter',
  ]),
  [
    [{ name: 'include', array: ['a'] }],
    '"include" takes a "string", not an "array"',
  ],
  [
    [{ name: 'values', map: { a: 'b' } }],
    '"values" takes an "array", not a "map"',
  ],
  [[{ name: 'set', map: { a: 1 } }], '"set" has a value that is not a string'],
  [
    [{ name: 'set-file', map: { 'a=/b,c': 'd' } }],
    'has a key that contains "="',
  ],
  [[{ name: 'name-prefix', string: 'a\0' }], 'NUL'],
])('refuses the parameters %j', (value, message) => {
  expect(() => parameters(value)).toThrow(message as string);
});
