import fc from 'fast-check';
import { readWithKubectl } from '../__testUtils__/kubectl';
import { readManifests } from './readManifests';
import { writeManifests } from '@capstan-gitops/core/manifests';

const HEAD = 'apiVersion: example.com/v1\nkind: Sample\nmetadata: {name: a}\n';
const sample = (arbitrary, numRuns) =>
  fc.sample<any>(arbitrary, { seed: 20, numRuns });
const read = text => readManifests(text, 'a.yaml').map(({ object }) => object);

function expectAgreement(bodies) {
  const stream = bodies.map(body => `${HEAD}${body}\n`).join('---\n');
  const [ours, theirs] = [read(stream), readWithKubectl(stream)];
  expect(theirs).toHaveLength(bodies.length);
  const differences = bodies.flatMap((body, index) =>
    writeManifests([sorted(ours[index])], 'json') ===
    writeManifests([sorted(theirs[index])], 'json')
      ? []
      : [{ body, ours: ours[index].v, theirs: theirs[index].v }],
  );
  expect(differences.slice(0, 10)).toEqual([]);
}

/** With sorted keys, and each scalar as text that shows its type. */
function sorted(value) {
  if (Array.isArray(value)) return value.map(sorted);
  if (typeof value !== 'object' || !value) return `${typeof value} ${value}`;
  return Object.fromEntries(
    Object.keys(value)
      .sort()
      .map(key => [key, sorted(value[key])]),
  );
}

const KNOWN =
  `yes no on off y n Y N On OFF oN true True tRUE ~ null Null nULL 0644 0o644 0O7 089 00 -0 +1 -0x1F 0X1f 0b101 0b-1 -0b1
  1_000 1__0 _1 1e3 1E+3 123e4 1.10 1.0 .5 .5_0 ._5 -.5 +.5 1. 1e21 1e20 1e-7 1e999 -0.0 12:30 1:2:3 2024-01-01 2024-01-01T10:00:00Z 1.2.3
  9007199254740993 9223372036854775807 9223372036854775808 -9223372036854775808 -9223372036854775809 18446744073709551616
  0xffffffffffffffff 0x10000000000000000 07777777777777777777777777 9.3e18 9.007199254740993e15 = << 0x 0o8 .e3 1e`.split(
    /\s+/,
  );

const numberLike = fc
  .array(
    fc.constantFrom(
      ...'0011223789_.eE+-xXobfa:',
      '0x',
      '0b',
      '0o',
      '00000000',
      '99999999',
    ),
    { minLength: 1, maxLength: 7 },
  )
  .map(parts => parts.join(''))
  .filter(
    text => text !== '-' && !text.endsWith(':') && !/^(---|\.\.\.)/.test(text),
  );

it('reads unquoted values as kubectl does', () => {
  expectAgreement(
    [...KNOWN, ...sample(numberLike, 2000)].map(text => `v: ${text}`),
  );
});

it('reads unquoted keys as kubectl does', () => {
  const unusable = /^(~|null|Null|<<|9223372036854775808|0xf+)$/;
  const keys = [
    ...KNOWN.filter(key => !unusable.test(key)),
    '.inf',
    '-.inf',
    '.nan',
    '100000.0',
    '1000000.0',
    '0.0001',
    '0.00001',
  ];
  const generated = sample(numberLike, 500).filter(key => key.length < 16);
  expectAgreement([...keys, ...generated].map(key => `v:\n  ${key}: a`));
});

it('merges maps and repeats keys as kubectl does', () => {
  const pair = fc.oneof(
    fc
      .tuple(
        fc.constantFrom('a', 'b', '"c"', '80', '__proto__', '"<<"'),
        fc.nat(9),
      )
      .map(([key, value]) => `${key}: ${value}`),
    fc.constantFrom(
      '<<: *p',
      '<<: *q',
      '<<: [*p, *q]',
      '<<: [*q, *p]',
      '<<: {b: r}',
    ),
  );
  const anchors = 'p: &p {a: p, b: p, 80: p}\nq: &q {<<: *p, b: q, c: q}';
  expectAgreement(
    sample(fc.array(pair, { minLength: 1, maxLength: 5 }), 300).map(
      pairs => `${anchors}\nv:\n  ${pairs.join('\n  ')}`,
    ),
  );
});

it('reads tags, blocks and loose indentation as kubectl does', () => {
  expectAgreement([
    'v: !!str 0644',
    'v: !!int "0644"',
    'v: !!float 1',
    'v: !!bool "on"',
    'v: !!null ""',
    'v: !!binary aGk=',
    'v: !!timestamp 2024-01-01',
    'v: !custom 12',
    'v: !custom {a: 1}',
    'v: !!set {a, b}',
    'v: !!str',
    'v: &a 0644\nw: *a',
    'k: &a on\nv: {*a : 1}',
    'v:\n  a: [\n  1,\n  ]',
    'v:\n  a: "x\n  y"',
    'v: |+\n  a\n\n',
    'v: >-\n  a\n  b\n\n   c',
    'v: |\n  ---\n  a',
    'v: a\n  b',
    'v: "\\x41\\u00e9\\N\\_\\e"',
    "v: 'it''s'",
    'v:\n- a: 1\n-\n- - 2',
    'v: {a, b: }',
    '? v\n: 1',
    'v: a#b #c',
    'v:\t1',
  ]);
});

it('writes YAML and JSON that kubectl reads back unchanged', () => {
  const text = fc.oneof(
    fc.constantFrom(
      ...KNOWN,
      '',
      '---',
      'a: b',
      'a:',
      'a #b',
      '__proto__',
      'k'.repeat(1100),
    ),
    numberLike,
    fc.string({ unit: 'binary' }),
    fc.string({
      unit: fc.constantFrom(...'ab \n\n\n\t\r#:-|"\\\u0085\u2028\ufeff\x7f'),
    }),
    fc.string({ unit: fc.constantFrom(...'ab \n#:-') }),
  );
  const { value } = fc.letrec(tie => ({
    value: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
      fc
        .double({ noNaN: true, noDefaultInfinity: true })
        .filter(number => !Number.isInteger(number) || Math.abs(number) > 1e19),
      fc.constantFrom(true, false, null),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(text, tie('value'), { maxKeys: 3, noNullPrototype: true }),
    ),
  }));
  const objects = sample(value, 1000).map(v => ({ ...read(HEAD)[0], v }));
  for (const format of ['yaml', 'json']) {
    const written = writeManifests(objects, format);
    expect(readWithKubectl(written).map(sorted)).toEqual(objects.map(sorted));
    expect(read(written).map(sorted)).toEqual(objects.map(sorted));
  }
});
