import { writeFilter } from '../shared/urlFilter';
import { readFilter } from './problemsFilter';

it.each(['', 'page=0', 'page=-2', 'page=1e9', 'page=x', 'cluster=+'])(
  'reads "%s" as the first page of all clusters',
  query => {
    expect(readFilter(new URLSearchParams(query))).toEqual({ page: 1 });
  },
);

it('survives a trip through the URL', () => {
  const filter = { cluster: 'arn:aws:eks:eu/a&b', page: 3 };
  const url = writeFilter(filter).toString();
  expect(readFilter(new URLSearchParams(url))).toEqual(filter);
});
