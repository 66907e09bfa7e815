import fc from 'fast-check';
import { stringify } from 'yaml';
import { parseCatalogDocuments } from './parseCatalogInfo';
import { parseYamlDocuments } from './parseYaml';

const TIDY = `apiVersion: backstage.io/v1alpha1
kind: Component
metadata:
  name: cart
  description: |
    Café
    orders
`;
const parseCatalogInfo = (bytes: Uint8Array) =>
  parseCatalogDocuments(bytes).map(it => it.entity);
const parse = (text: string) => parseCatalogInfo(Buffer.from(text));

it.each([
  ['CRLF', Buffer.from(TIDY.replaceAll('\n', '\r\n'))],
  ['CR', Buffer.from(TIDY.replaceAll('\n', '\r'))],
  ['a byte order mark', Buffer.from(`\uFEFF${TIDY}`)],
  ['UTF-16LE', Buffer.from(`\uFEFF${TIDY}`, 'utf16le')],
  ['UTF-16BE without a mark', Buffer.from(TIDY, 'utf16le').swap16()],
  ['empty documents', Buffer.from(`---\n# nothing\n---\n\uFEFF${TIDY}---\n`)],
  [
    'letter case and spaces',
    Buffer.from(
      TIDY.replace('Component', 'component  ').replace('cart', '" cart "'),
    ),
  ],
])('reads a file with %s like a tidy one', (_, bytes) => {
  expect(parseCatalogInfo(bytes)).toEqual([
    {
      apiVersion: 'backstage.io/v1alpha1',
      kind: 'Component',
      metadata: { name: 'cart', description: 'Café\norders\n' },
    },
  ]);
});

const aliasBomb = [
  'a0: &a0 [x, x]',
  ...Array.from(
    { length: 30 },
    (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`,
  ),
].join('\n');

it.each([
  ['a: 1\n\tb: 2', /^line [12]: /],
  ['a: 1\nb: 2\na: 3', 'line 3: the key "a" appears twice'],
  ['- a', 'line 1: expected an entity'],
  [
    TIDY.replace('cart', '404'),
    'line 1: metadata.name is missing or is not text',
  ],
  [
    `${TIDY}---\n${TIDY}`,
    'line 9: component:default/cart is already defined on line 1',
  ],
  ['['.repeat(1_000_000), 'line 1: nested more than 64 levels deep'],
  ['- '.repeat(100_000), 'line 1: nested more than 64 levels deep'],
  [aliasBomb, 'aliases expand to more than 10 MB'],
  ['a: &a [*a]', 'line 1: an alias contains itself'],
  ['a: 1\nb: *c', 'line 2: an alias has no anchor above it'],
  [`\`\`\`yaml\n${TIDY}`, 'line 1: the line has a Markdown code fence'],
  [
    TIDY.replace('kind: ', 'kind:\u00a0'),
    'line 2: the line has a no-break space',
  ],
  [']', 'line 1: Unexpected flow-seq-end'],
  [`[&a a, ${'*a,'.repeat(5_000)}]`, 'more than 5,000 anchors and aliases'],
  [
    `a: &a ${'['.repeat(40)}${']'.repeat(40)}\nb: ${'['.repeat(40)}*a${']'.repeat(40)}`,
    'line 2: nested more than 64 levels deep',
  ],
])('names the place and cause of fault %#', (text, message) => {
  expect(() => parse(text)).toThrow(message);
});

it('takes an anchor that is used thousands of times, and gives each use a copy', () => {
  const [{ value }] = parseYamlDocuments(
    `- &a {b: [c], d: 1}\n- {d: 2, <<: *a}\n${'- *a\n'.repeat(4_998)}`,
  ) as { value: any }[];
  expect(value).toHaveLength(5_000);
  expect(value[1]).toEqual({ b: ['c'], d: 2 });
  expect(value[4_999]).toEqual({ b: ['c'], d: 1 });
  expect(value[4_999].b).not.toBe(value[0].b);
});

it('does not guess at another encoding', () => {
  expect(() => parseCatalogInfo(Buffer.from(TIDY, 'latin1'))).toThrow(
    'line 6 is not valid UTF-8',
  );
});

it('reads back any data that was written as YAML', () => {
  fc.assert(
    fc.property(
      fc.array(
        fc.dictionary(
          fc.stringMatching(/^[a-z]+$/),
          fc.jsonValue({ maxDepth: 3 }),
        ),
      ),
      values => {
        const plain = JSON.parse(JSON.stringify(values));
        const text = plain.map(value => stringify(value)).join('---\n');
        expect(parseYamlDocuments(text).map(({ value }) => value)).toEqual(
          plain,
        );
      },
    ),
    { seed: 1 },
  );
});
