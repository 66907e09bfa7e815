import { areasOf, pathWarningsOf, rolesOf } from './rules';

it('finds the areas and roles of nested rules, but no area that is ruled out', () => {
  const displayRules = [
    { allOf: [{ anyOf: [{ 'context-name': 'menu' }, { role: 'admin' }] }] },
    { noneOf: [{ 'context-name': 'footer', role: 'guest' }] },
  ];
  expect(areasOf({ displayRules })).toEqual(['menu']);
  expect(rolesOf({ displayRules })).toEqual(['admin', 'guest']);
});

const warningsOf = path =>
  pathWarningsOf({ displayRules: [{ allOf: [{ path }] }] });

it.each([
  ['^/orders', '^\\./orders'],
  ['(?i)^\\/orders$', '(?i)^\\./orders$'],
  ['^/$', '^\\./$'],
])('for the path %s, suggests %s', (path, corrected) => {
  expect(warningsOf(path)).toEqual([
    expect.stringContaining(`(try ${corrected})`),
  ]);
});

it.each(['/orders', '^\\./orders', '^/?.*orders', '^/orders|^\\./orders'])(
  'does not warn of %s, which can match',
  path => expect(warningsOf(path)).toEqual([]),
);
