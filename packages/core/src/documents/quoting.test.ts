import fc from 'fast-check';
import { parseCatalogDocuments } from './parseCatalogInfo';
import { parseJson } from './parseJson';
import { unquotedMessage } from './quoting';

const MARKS = [...'[]{},"\'\\&*!|>%@`#?\t\n', ': ', '- ', '\n  ', '\n---\n'];
const TAGS = ['<<: ', '!!set ', '!!omap ', '!!binary ', '%YAML ', '%TAG '];

it.each([
  ['YAML', (text: string) => parseCatalogDocuments(Buffer.from(text))],
  ['JSON', parseJson],
])('an error in %s names the line and quotes nothing', (_, parse) => {
  const piece = fc.oneof(
    fc.constant('hunter2'),
    fc.constantFrom('hunter2: ', '"hunter2"', ...MARKS, ...TAGS),
    fc.constantFrom(...MARKS),
  );
  let errors = 0;
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 12 }), pieces => {
      let message = 'line 0:';
      try {
        parse(pieces.join(''));
      } catch (error) {
        errors++;
        message = unquotedMessage(error);
      }
      expect(message).toMatch(/^line \d+:/);
      expect(message).not.toMatch(/hunt|ter2/);
    }),
    { seed: 1, numRuns: 3_000 },
  );
  expect(errors).toBeGreaterThan(1_000);
});
