import fc from 'fast-check';
import { catchUp, describeClash } from '../edit/catchUp';
import { describeOutcome } from '../edit/outcome';
import { reviewOf } from '../review';
import { changesOf, valuesOf } from './answers';
import {
  describeInput,
  inputsOf,
  sectionsOf,
  valueOf,
  visibleInputs,
} from './inputs';
import { placeViolations, withRejections } from './violations';

const input = (key, type = 'string', more = {}) => ({
  key,
  label: key,
  type,
  required: false,
  ...more,
});
const typed = entries => new Map(Object.entries(entries));
const keys = inputs => inputs.map(it => it.key);

describe('the values of a form', () => {
  const inputs = [
    input('size', 'enum', { enum: ['small', 'large'], default: 'small' }),
    input('backup', 'boolean', { default: true }),
    input('replicas', 'integer', { default: 2 }),
    input('canary', 'boolean'),
    input('region', 'string', { disabled: 'Not yet', default: 'eu' }),
  ];

  it('start as the defaults, with false for a box and nothing for a disabled field', () => {
    expect(valuesOf(inputs, {}, typed({}))).toEqual({
      size: 'small',
      backup: true,
      replicas: 2,
      canary: false,
    });
  });

  it('keep false and 0 over a default, whether typed or present', () => {
    const expected = { backup: false, replicas: 0 };
    expect(
      valuesOf(inputs, {}, typed({ backup: false, replicas: '0' })),
    ).toMatchObject(expected);
    expect(valuesOf(inputs, expected, typed({}))).toMatchObject(expected);
  });

  it('read a checkbox from an annotation’s text', () => {
    expect(
      valuesOf(inputs, { backup: 'false', canary: 'true' }, typed({})),
    ).toMatchObject({ backup: false, canary: true });
  });

  it('keep the type of an untouched value when the CRD is unknown', () => {
    const present = { replicas: 3, zones: ['a'] };
    expect(
      valuesOf([input('replicas'), input('zones')], present, typed({})),
    ).toEqual(present);
  });

  it('send a cleared field as empty, so that an edit removes it', () => {
    expect(
      valuesOf(inputs, { replicas: 5 }, typed({ replicas: '' })).replicas,
    ).toBe('');
  });

  it('do not take a key’s value from the prototype', () => {
    const odd = [input('constructor'), input('__proto__')];
    expect(
      JSON.stringify(valuesOf(odd, {}, new Map([['__proto__', 'x']]))),
    ).toBe('{"constructor":"","__proto__":"x"}');
  });

  it.each([
    ['integer', ' 12 ', 12],
    ['integer', '0x10', '0x10'],
    ['integer', '9007199254740993', '9007199254740993'],
    ['number', '1,5', '1,5'],
    ['number', '-.5', -0.5],
    ['string', '007', '007'],
    ['array', '1', '1'],
  ])('of the type %s take %j as %j', (type, text, value) => {
    expect(valueOf(input('a', type), text)).toBe(value);
  });

  it('survive being reopened', () => {
    const fields = [
      input('s'),
      input('n', 'number', { default: 1 }),
      input('b', 'boolean', { default: true }),
      input('e', 'enum', { enum: [0, 1], default: 1 }),
    ];
    const present = fc.record({
      s: fc.string(),
      n: fc.integer().map(n => n / 8),
      b: fc.boolean(),
      e: fc.constantFrom(0, 1),
    });
    fc.assert(
      fc.property(present, values => {
        expect(valuesOf(fields, values, typed({}))).toEqual(values);
      }),
      { seed: 7 },
    );
  });
});

it('sends nothing of an optional group but its answers', () => {
  const inputs = [
    input('days', 'integer', { group: 'spec.backup', default: 7 }),
    input('tls', 'boolean', { group: 'spec.tls' }),
  ];
  expect(valuesOf(inputs, {}, typed({}))).toEqual({});
  expect(valuesOf(inputs, {}, typed({ tls: false }))).toEqual({});
  expect(valuesOf(inputs, {}, typed({ days: '7', tls: true }))).toEqual({
    days: 7,
    tls: true,
  });
});

describe('an edit', () => {
  const inputs = [
    input('image', 'string', { label: 'Image' }),
    input('port', 'integer', { default: 8080 }),
    input('debug', 'boolean'),
  ];
  const before = { image: 'a' };
  function saved(entries, after, unconfirmed = undefined) {
    const moved = catchUp(inputs, typed(entries), {
      before,
      after,
      unconfirmed,
    });
    return {
      sent: changesOf(inputs, after, moved.typed),
      clashes: moved.clashes.map(describeClash),
      isOwnSave: moved.isOwnSave,
    };
  }

  it('sends no default, unchecked box or value that was put back', () => {
    const entries = typed({ image: 'b', port: '8080', debug: false });
    expect(changesOf(inputs, before, entries)).toEqual({ image: 'b' });
  });

  it('does not undo another’s change with a value that was put back', () => {
    expect(saved({ image: 'a', port: '90' }, { image: 'b' })).toEqual({
      sent: { port: 90 },
      clashes: [],
      isOwnSave: false,
    });
  });

  it('names the field and both values of a clash', () => {
    expect(saved({ image: 'c' }, { image: 'b' }).clashes).toEqual([
      'Image: they saved “b”, and you entered “c”.',
    ]);
    expect(saved({ image: 'b' }, { image: 'b' }).clashes).toEqual([]);
  });

  it('knows its own save, whose answer was lost', () => {
    expect(saved({ image: 'a' }, { image: 'b' }, { image: 'b' })).toEqual({
      sent: { image: 'a' },
      clashes: [],
      isOwnSave: true,
    });
  });
});

describe('the layout of a form', () => {
  const schema = {
    asksForName: true,
    order: ['b', 'a'],
    fields: { a: input('a', 'string', { when: [{}] }), b: input('b') },
  };

  it('asks for the name first, and shows a conditional field once the server does', () => {
    const inputs = inputsOf(schema, false);
    expect(keys(visibleInputs(inputs, schema, undefined))).toEqual([
      'name',
      'b',
    ]);
    expect(keys(visibleInputs(inputs, schema, ['b', 'a']))).toEqual([
      'name',
      'b',
      'a',
    ]);
    expect(keys(inputsOf({ ...schema, asksForName: false }, false))).toEqual([
      'b',
      'a',
    ]);
  });

  it('keeps a stated order across sections, and gathers the rest', () => {
    const sections = sectionsOf([
      input('a', 'string', { category: 'X', order: 1 }),
      input('b', 'string', { category: 'Y', order: 2 }),
      input('c', 'string', { category: 'X', order: 3 }),
      input('d', 'string', { category: 'Y' }),
    ]);
    expect(sections.map(it => `${it.heading}:${keys(it.inputs)}`)).toEqual([
      'X:a',
      'Y:b,d',
      'X:c',
    ]);
  });

  it.each([
    [{ hint: 'How many', minimum: 0, maximum: 5 }, 'How many. From 0 to 5.'],
    [
      { minimum: 0, exclusiveMinimum: true, maximum: 1 },
      'More than 0. At most 1.',
    ],
    [{ minLength: 1, maxLength: 9 }, 'At most 9 characters.'],
    [{ maximum: 5, disabled: 'Ask us' }, 'Ask us'],
  ])('describes %j as %j', (more, words) => {
    expect(describeInput(input('a', 'number', more))).toBe(words);
  });
});

describe('violations', () => {
  const violations = [
    { key: 'team', message: 'one', severity: 'error' },
    { key: 'team', message: 'two', severity: 'warning' },
    { key: 'image', message: 'three', severity: 'error' },
    { key: 'hidden', message: 'four', severity: 'error' },
    { message: 'five', severity: 'error' },
  ];
  function shown(touched, valid = false) {
    const { byInput, general } = placeViolations(
      { valid, violations },
      ['team', 'image'],
      touched,
    );
    return [...byInput, ['general', general]].map(
      ([key, list]) => `${key}:${list.map(it => it.message)}`,
    );
  }

  it('wait until their field is touched', () => {
    expect(shown(new Set())).toEqual(['general:']);
    expect(shown(new Set(['team']))).toEqual([
      'team:one,two',
      'general:four,five',
    ]);
  });

  it.each([
    ['rejected', ['The cluster rejects Service a: No']],
    ['not-permitted', []],
    ['unavailable', []],
  ])('after a dry run that is %s are %j', (state, messages) => {
    const children = [
      { kind: 'Service', name: 'a', dryRun: { state, message: 'No' } },
    ];
    expect(
      withRejections({ valid: true, violations: [], children }),
    ).toMatchObject({
      valid: messages.length === 0,
      violations: messages.map(message => ({ message })),
    });
  });

  it('do not repeat a rejection that the server has put on a field', () => {
    const preview = {
      valid: false,
      violations: [{ key: 'size', severity: 'error', message: 'Too large' }],
      resource: { dryRun: { state: 'rejected', message: 'Too large' } },
      children: [],
    };
    expect(withRejections(preview).violations).toHaveLength(1);
  });

  it('all show on an attempt to go on, or when nothing blocks it', () => {
    const all = ['team:one,two', 'image:three', 'general:four,five'];
    expect(shown('all')).toEqual(all);
    expect(shown(new Set(), true)).toEqual(all);
  });
});

it('reviews the answers by label, with false and 0 but no empty one', () => {
  const inputs = [
    input('a', 'boolean', { label: 'Backup' }),
    input('n', 'integer'),
    input('s'),
    input('off'),
  ];
  expect(
    reviewOf(inputs, { a: false, n: 0, s: '', hidden: 'x' }, undefined).answers,
  ).toEqual(['Backup: No', 'n: 0']);
});

it.each([
  [{ changed: false, delivery: 'github' }, 'Nothing changed'],
  [{ delivery: 'gitlab' }, 'A pull request is open'],
  [{ changed: false, repeated: true }, 'Saved'],
  [{ delivery: 'apply' }, 'Applied'],
  [{ delivery: 'push', commit: '0123456789' }, 'Committed as 0123456'],
])('tells the outcome %j as %j', (outcome, title) => {
  expect(describeOutcome(outcome).title).toBe(title);
});
