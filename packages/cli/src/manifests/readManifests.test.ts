import fc from 'fast-check';
import { ManifestError, readManifests } from './readManifests';

const object = name =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n`;
const read = input => readManifests(input, 'a.yaml');
const places = input =>
  read(input).map(
    ({ object: { metadata }, line }: any) => `${metadata.name}:${line}`,
  );

it('keeps whole numbers exact, and apart from fractions', () => {
  const [{ object: found }] = read(
    `${object('a')}v: [0644, 1e3, 1.0, 1.5, 9223372036854775807, on, 2024-01-01]`,
  );
  expect(found.v).toEqual([
    420n,
    1000n,
    1n,
    1.5,
    9223372036854775807n,
    true,
    '2024-01-01',
  ]);
});

it('gives the line of each object, also in a List, and skips empty documents', () => {
  const list =
    'kind: List\nitems:\n- {kind: Pod, metadata: {name: b}}\n- kind: Pod\n  metadata: {name: c}\n';
  expect(
    places(`---\n# nothing\n---\n\n${object('a')}--- # next\n${list}---\n`),
  ).toEqual(['a:5', 'b:12', 'c:13']);
});

it('opens nested, typed and empty Lists', () => {
  const typed =
    '{apiVersion: v1, kind: PodList, items: [{metadata: {name: a}}]}';
  expect(
    read(`kind: List\nitems: [${typed}]\n---\nkind: List\nitems:\n`).map(
      item => item.object,
    ),
  ).toEqual([{ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'a' } }]);
});

it('leaves no object inside another for Argo CD to find', () => {
  const inner = '{kind: Wrapper, items: [{kind: Pod, metadata: {name: a}}]}';
  expect(places(`kind: List\nitems: [${inner}]`)).toEqual(['a:2']);
});

it('reads JSON objects that follow one another', () => {
  const json = name =>
    JSON.stringify(
      { kind: 'Pod', metadata: { name }, text: '}"{\\' },
      null,
      '\t',
    );
  expect(places(`${json('a')}\n${json('b')}`)).toEqual(['a:2', 'b:9']);
});

it('reads CRLF, byte order marks and UTF-16 as it does plain text', () => {
  const text = `${object('a')}data:\n  é: |\n    one\n    two\n---\n${object('b')}`;
  for (const bytes of [
    Buffer.from(text.replaceAll('\n', '\r\n')),
    Buffer.from(`\ufeff${text.replace('---\n', '---\n\ufeff')}`),
    Buffer.from(`\ufeff${text}`, 'utf16le'),
    Buffer.from(text, 'utf16le').swap16(),
  ])
    expect(read(bytes)).toEqual(read(text));
});

it('gives each alias its own copy', () => {
  const [{ object: found }] = read(`${object('a')}one: &x {a: 1}\ntwo: *x`);
  expect(found.two).toEqual(found.one);
  expect(found.two).not.toBe(found.one);
});

const laughs = Array.from(
  { length: 30 },
  (_, n) => `k${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`,
);

it.each([
  [
    'broken syntax',
    `${object('a')}---\nkind: Pod\n  b: 1\n`,
    /^a\.yaml:7: bad indentation/,
  ],
  ['no kind', '\napiVersion: v1\n', /^a\.yaml:\d: the object has no kind/],
  [
    'a code fence',
    `\`\`\`yaml\n${object('a')}`,
    /^a\.yaml:1: .*Markdown code fence/,
  ],
  [
    'a no-break space',
    object('a').replace('kind: ', 'kind:\u00a0'),
    /^a\.yaml:2: .*no-break space/,
  ],
  ['an array', '- kind: Pod\n', /^a\.yaml:1: expected a Kubernetes object/],
  ['infinity', `${object('a')}v: .inf\n`, /^a\.yaml:5: JSON has no \.inf/],
  ['a null key', `${object('a')}~: 1\n`, /^a\.yaml:5: null cannot be a key/],
  ['a template', `${object('{{ .Name }}')}`, /^a\.yaml:4: .*template/],
  [
    'a list as a key',
    `${object('a')}? [a]\n: 1\n`,
    /^a\.yaml:\d: a key is missing or is not text/,
  ],
  ['a merged scalar', `${object('a')}<<: 1\n`, /^a\.yaml:5: "<<" takes a map/],
  ['text after a separator', '--- kind: Pod\n', /^a\.yaml:1: only a comment/],
  [
    'a circular alias',
    `${object('a')}v: &v [*v]\n`,
    /an alias contains itself/,
  ],
  [
    'an alias bomb',
    `k0: &a0 x\n${laughs.join('\n')}`,
    /aliases expand to more than 10 MB/,
  ],
  [
    'a long text repeated',
    `a: &a ${'x'.repeat(1e5)}\nb: [${'*a,'.repeat(500)}]`,
    /aliases expand/,
  ],
  ['deep nesting', `v: ${'['.repeat(1e5)}`, /^a\.yaml:1: nested more than 200/],
  [
    'Latin-1',
    Buffer.from('a: 1\nb: é\n', 'latin1'),
    /^a\.yaml: line 2 is not valid UTF-8/,
  ],
])('refuses %s, and names the place', (_, input, message) => {
  expect(() => read(input)).toThrow(message);
});

it('gives objects or a located error for any text', () => {
  const unit = fc.constantFrom(
    ...'\n\n {}[],"\'|>?#\t',
    '- ',
    ': ',
    'kind',
    'items',
    'a',
    '&a ',
    '*a',
    '<<',
    '!!int ',
    '! ',
    '---',
    '...',
    '1',
  );
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 25 }), text => {
      try {
        return read(text).every(item => typeof item.object.kind === 'string');
      } catch (error) {
        return error instanceof ManifestError && error.line! >= 1;
      }
    }),
    { seed: 6, numRuns: 3000 },
  );
});
