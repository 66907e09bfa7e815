import fc from 'fast-check';
import { readQuery, writeFilter } from '../shared/urlFilter';
import { PHASES, readFilter } from './filter';

function read(text: string) {
  const query = readQuery(new URLSearchParams(text));
  return { ...readFilter(query), page: query.page };
}

it.each([
  ['', { page: 1 }],
  ['mine=TRUE&phase=+Paused&page=3', { mine: true, phase: 'paused', page: 3 }],
  ['mine=false&phase=odd&cluster=+&page=-2', { page: 1 }],
])('reads ?%s', (query, expected) => {
  expect(read(query)).toEqual(expected);
});

it('reads back any filter that it wrote', () => {
  const text = fc.string().map(it => it.trim() || undefined);
  const filters = fc.record({
    mine: fc.constantFrom(true, undefined),
    environment: text,
    cluster: text,
    search: text,
    phase: fc.constantFrom(undefined, ...PHASES),
    page: fc.integer({ min: 1, max: 999_999 }),
  });
  fc.assert(
    fc.property(filters, filter => {
      const query = writeFilter(filter, filter.page).toString();
      expect(read(query)).toEqual({ ...filter });
    }),
    { seed: 1 },
  );
});
