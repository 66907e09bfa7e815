import { absenceIn, stalenessOfKind } from './absence';

const source = (state, more = {}) => ({
  cluster: 'lab',
  group: 'polyfea.github.io',
  state,
  ...more,
});

it.each([
  ['live', [source('live'), source('not-installed')]],
  ['live', [source('live'), source('stale', { cluster: 'other' })]],
  ['live', [source('live'), source('forbidden', { group: '' })]],
  ['not-installed', [source('not-installed'), source('live', { group: '' })]],
  ['stale', [source('live'), source('stale')]],
  ['forbidden', [source('stale'), source('forbidden')]],
  ['connecting', [source('live'), source('stale', { connecting: true })]],
  ['connecting', []],
])('a cluster without rows is %s with %j', (expected, sources) => {
  expect(absenceIn('lab', sources)).toBe(expected);
});

it('doubts only the list of the kind and cluster that cannot be read', () => {
  const sources = [
    source('live', { kind: 'MicroFrontend' }),
    source('forbidden', { kind: 'WebComponent', since: 'then', reason: 'No' }),
  ];
  expect(stalenessOfKind('WebComponent', 'lab', sources)).toEqual({
    since: 'then',
    reason: 'No',
  });
  expect(stalenessOfKind('MicroFrontend', 'lab', sources)).toBeUndefined();
  expect(stalenessOfKind('WebComponent', 'other', sources)).toBeUndefined();
});
