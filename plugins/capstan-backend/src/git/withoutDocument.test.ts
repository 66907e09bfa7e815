import fc from 'fast-check';
import { withoutDocument } from './withoutDocument';

const without = (text: string, index: number) =>
  withoutDocument(Buffer.from(text), index);

it.each([
  ['the first', 'a: 1\n---\nb:   2\n', 0, 'b:   2\n'],
  ['the last', 'a: 1 # one\n---\nb: 2', 1, 'a: 1 # one\n'],
  [
    'the middle',
    '---\na: 1\n---\nb: 2\n\n---\nc: 3\n',
    1,
    '---\na: 1\n---\nc: 3\n',
  ],
  ['one with Windows line ends', 'a: 1\r\n---\r\nb: 2\r\n', 1, 'a: 1\r\n'],
  ['one after a byte order mark', '\uFEFFa: 1\n---\nb: 2\n', 0, 'b: 2\n'],
  [
    'one in flow style',
    'a: 1\n--- {b: 2}\n---\nc: 3\n',
    1,
    'a: 1\n---\nc: 3\n',
  ],
  ['one with a text', 'a: |\n  ---\n  # x\n---\nb: 2\n', 0, 'b: 2\n'],
  [
    'one between comments',
    '# Licence\na:\n  # own\n  b: 1\n  # own too\n# About c\n---\nc: 3\n',
    0,
    '# Licence\n# About c\n---\nc: 3\n',
  ],
  ['the only one, and so the file', '# About a\n---\na: 1\n---\n', 0, null],
])('removes %s', (_, text, index, expected) => {
  expect(without(text, index)).toBe(expected);
});

it('refuses to rewrite a file in another encoding', () => {
  const bytes = Buffer.from('\uFEFFa: 1\n---\nb: 2\n', 'utf16le');
  expect(() => withoutDocument(bytes, 0)).toThrow('not UTF-8');
});

it("keeps every line but the document's own, blank ones and a separator", () => {
  const body = fc.constantFrom(
    'k: v\n',
    'k:\n  - x\n  # in\n',
    'k: >\n  t\n\n  u\n',
    'k: {a: 1,\n  b: 2}\n',
  );
  const margin = fc.constantFrom('', '\n', '# note\n', '\n# note\n\n');
  const documents = fc.array(fc.tuple(margin, body, margin), {
    minLength: 2,
    maxLength: 4,
  });
  const linesOf = (text: string) =>
    text.split('\n').filter(it => it && it !== '---');
  fc.assert(
    fc.property(documents, fc.nat(), (all, pick) => {
      const index = pick % all.length;
      const textOf = (skipped: number) =>
        all
          .map(
            ([above, own, below], at) =>
              above + (at === skipped ? '' : `id: ${at}\n${own}`) + below,
          )
          .join('---\n');
      expect(linesOf(without(textOf(-1), index))).toEqual(
        linesOf(textOf(index)),
      );
    }),
    { seed: 1, numRuns: 150 },
  );
});
