import fc from 'fast-check';
import { RE2JS } from 're2js';
import { expandedLength } from './expandedLength';

it.each([
  ['a{1000}b{2,30}c{5,}', 1_035],
  ['(ab{10}){20}', 240],
  ['[(\\]{9}]{3}\\({2}', 5],
  ['[[:alpha:])]{4}\\x{41}', 5],
  [`a${'{1000}'.repeat(200)}`, 1e9],
])('writes out the repetitions of pattern %#', (pattern, length) => {
  expect(expandedLength(pattern)).toBe(length);
});

it('is never far below the size of the program', () => {
  const { pattern } = fc.letrec<{ pattern: string }>(tie => ({
    pattern: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom('ab', '[)(]', '\\)', '\\Q)(\\E', '\\pL', 'a|b', '.*'),
      fc
        .tuple(
          tie('pattern'),
          fc.constantFrom('{9}', '{0,9}', '{9,}', '?'),
          tie('pattern'),
        )
        .map(([inner, count, rest]) => `(${inner})${count}${rest}`),
    ),
  }));
  fc.assert(
    fc.property(pattern, text => {
      expect(RE2JS.compile(text).programSize()).toBeLessThan(
        8 * expandedLength(text),
      );
    }),
    { seed: 1 },
  );
});
