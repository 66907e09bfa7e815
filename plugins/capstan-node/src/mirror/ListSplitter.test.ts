import fc from 'fast-check';
import { ListSplitter } from './ListSplitter';

function split(text, cuts = [], maxBytes = 1_000_000) {
  const bytes = Buffer.from(text);
  const ends = [...cuts.map(cut => cut % (bytes.length + 1)), bytes.length];
  const splitter = new ListSplitter(maxBytes);
  const items = [];
  let start = 0;
  for (const end of ends.sort((a, b) => a - b)) {
    items.push(...splitter.push(bytes.subarray(start, end)));
    start = end;
  }
  return { items, rest: splitter.end() };
}

const awkward = fc.constantFrom('items', '"items":[', '\\', '\\"}', ']', '🐢');
const fields = fc.dictionary(awkward, fc.oneof(awkward, fc.jsonValue()));
const lists = fc
  .tuple(fc.array(fields), fields, fc.boolean(), fc.constantFrom(0, 2))
  .map(([items, metadata, itemsFirst, indent]) => {
    const rest = { metadata, others: [metadata, { items: [{}] }] };
    const list = itemsFirst ? { items, ...rest } : { ...rest, items };
    return JSON.stringify(list, null, indent);
  });
const RUNS = { seed: 1, numRuns: 300 };

it('reads what JSON.parse does, wherever the chunks end', () => {
  fc.assert(
    fc.property(lists, fc.array(fc.nat(), { size: 'large' }), (text, cuts) => {
      const { items, rest } = split(text, cuts);
      expect(rest.items).toEqual([]);
      expect({ ...rest, items }).toEqual(JSON.parse(text));
    }),
    RUNS,
  );
});

it('never takes a list that is cut short for a whole one', () => {
  fc.assert(
    fc.property(lists, fc.nat(), (text, length) => {
      expect(split(text.slice(0, length % text.length)).rest).toBeUndefined();
    }),
    RUNS,
  );
});

it.each(['{"items":[{},7]}', '{"items":[{"a":}]}', '{"items":[{]]}'])(
  'refuses %s',
  text => expect(() => split(text)).toThrow('is not a list'),
);

it('limits the size of an item, but not their number', () => {
  const listOf = (count, length) =>
    JSON.stringify({ items: Array(count).fill({ a: 'x'.repeat(length) }) });
  expect(split(listOf(100, 50), [], 100).items).toHaveLength(100);
  expect(() => split(listOf(1, 100), [], 100)).toThrow('larger than 100 bytes');
});
