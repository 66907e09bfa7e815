import { describeImpact, describeReach, mayBlameChange } from './words';

it.each([
  [
    { pods: 2, revisions: [4], container: 'app' },
    '2 pods of revision 4 · container app',
  ],
  [{ pods: 3, revisions: [5, 4] }, '3 pods of revisions 5, 4'],
  [{ pods: 0, revisions: [4] }, 'revision 4'],
  [{ pods: 2, primary: true }, '2 pods of the primary'],
  [{ pods: 0 }, ''],
])('words how far %j reaches', (diagnosis, text) => {
  expect(describeReach(diagnosis)).toBe(text);
});

it.each([
  [{}, { next: {} }, true],
  [{ undelivered: true }, {}, false],
  [{ primary: true }, {}, true],
  [{ primary: true }, { next: {} }, false],
])(
  'blames the last change for %j beside %j: %s',
  (diagnosis, versions, expected) => {
    expect(mayBlameChange(diagnosis, versions)).toBe(expected);
  },
);

describe('what still serves', () => {
  const next = { images: ['app:2', 'proxy:1'], state: 'failed' };
  const serving = ['app:1', 'proxy:1'];

  it('names the old images that the new version replaces', () => {
    expect(describeImpact({ serving, next }, [])).toEqual({
      text: 'The old version still serves',
      images: ['app:1'],
    });
  });

  it.each([
    [{ serving: [], next }, 'No version is serving'],
    [{ next }, 'The serving version is not known'],
    [
      { serving, next: { ...next, serves: true } },
      'The old version still serves, beside the new one',
    ],
    [
      { serving: [], next: { ...next, serves: true } },
      'Only the new version serves',
    ],
    [{ serving: [], next: { ...next, state: 'idle' } }, undefined],
    [{ serving }, undefined],
    [undefined, undefined],
  ])('reads %j as %s', (versions, text) => {
    expect(describeImpact(versions, [])?.text).toBe(text);
  });

  it('claims nothing of pods that their Service does not reach', () => {
    expect(
      describeImpact({ serving, next }, [{ cause: 'no-endpoints' }]),
    ).toBeUndefined();
  });
});
