import fc from 'fast-check';
import { LineSplitter } from './lines';

const line = fc
  .string({ unit: 'binary', minLength: 1 })
  .filter(text => !text.includes('\n') && text.trim() !== '');

it('gives the same lines wherever the bytes are cut', () => {
  fc.assert(
    fc.property(
      fc.array(line),
      fc.option(line, { nil: '' }),
      fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 }),
      (lines, unfinished, sizes) => {
        const bytes = Buffer.from(`${lines.join('\n')}\n\n${unfinished}`);
        const splitter = new LineSplitter(1_000);
        const seen = [];
        for (let at = 0, turn = 0; at < bytes.length; turn++) {
          const end = at + sizes[turn % sizes.length];
          seen.push(...splitter.push(bytes.subarray(at, end)));
          at = end;
        }
        expect(seen).toEqual(lines);
        expect(splitter.midLine).toBe(unfinished !== '');
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});

it('refuses a line past the limit before its end arrives', () => {
  const splitter = new LineSplitter(4);
  expect([...splitter.push(Buffer.from('abcd\nabc'))]).toEqual(['abcd']);
  expect(() => [...splitter.push(Buffer.from('de'))]).toThrow(/larger than 4/);
});
