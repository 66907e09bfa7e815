import { catchUp, describeClash } from '../../edit/catchUp';
import { reviewOf } from '../../review';
import { changesOf, valuesOf } from '../answers';
import type { Input } from '../inputs';

const spec: Input = {
  key: 'spec',
  label: 'Store',
  type: 'object',
  required: false,
  schema: {
    type: 'object',
    properties: [
      { key: 'size', label: 'Size', type: 'integer' },
      { key: 'note', label: 'Note', type: 'string', nullable: true },
      {
        key: 'tags',
        label: 'Tags',
        type: 'object',
        values: { type: 'string' },
      },
      {
        key: 'zones',
        label: 'Zones',
        type: 'array',
        items: { type: 'string' },
      },
    ],
  },
};
const stored = {
  size: 1,
  note: 'a',
  tags: { a: '1', b: '2' },
  zones: ['a'],
  hidden: 1,
};
const typed = (changes: object) =>
  new Map([['spec', JSON.stringify({ ...stored, ...changes })]]);

it('sends nothing of an untouched tree', () => {
  expect(valuesOf([spec], {}, new Map())).toEqual({ spec: {} });
  expect(changesOf([spec], { spec: stored }, typed({}))).toEqual({});
});

it('sends the members that an edit changes, and clears a nullable one with an empty text', () => {
  const changes = {
    size: undefined,
    note: undefined,
    tags: { b: '2', c: '' },
    zones: ['a', 'b'],
  };
  expect(changesOf([spec], { spec: stored }, typed(changes))).toEqual({
    spec: { size: null, note: '', tags: { a: null, c: '' }, zones: ['a', 'b'] },
  });
});

describe('a change by someone else', () => {
  function moved(yours: object, theirs: object, unconfirmed?: object) {
    const after = { spec: { ...stored, ...theirs } };
    const result = catchUp([spec], typed(yours), {
      before: { spec: stored },
      after,
      unconfirmed: unconfirmed && { spec: unconfirmed },
    });
    return {
      sent: changesOf([spec], after, result.typed).spec,
      clashes: result.clashes.map(describeClash),
      isOwnSave: result.isOwnSave,
    };
  }

  it('is not undone by a change of another member', () => {
    expect(moved({ size: '2' }, { note: 'b', tags: { a: '1' } })).toEqual({
      sent: { size: '2' },
      clashes: [],
      isOwnSave: false,
    });
  });

  it('clashes on the one value that both changed', () => {
    expect(
      moved({ tags: { a: 'x', b: '2' } }, { tags: { a: 'y' } }),
    ).toMatchObject({
      sent: { tags: { a: 'x' } },
      clashes: ['Tags › a: they saved “y”, and you entered “x”.'],
    });
  });

  it('is known for your own save, whose answer was lost', () => {
    expect(moved({ size: '3' }, { size: 2 }, { size: '2' })).toEqual({
      sent: { size: '3' },
      clashes: [],
      isOwnSave: true,
    });
  });
});

it('reviews each value under its labels', () => {
  const values = { spec: { size: '2', zones: ['a'], tags: { 'a.b': 'c' } } };
  expect(reviewOf([spec], values, undefined).answers).toEqual([
    'Size: 2',
    'Zones 1: a',
    'Tags › a.b: c',
  ]);
});
