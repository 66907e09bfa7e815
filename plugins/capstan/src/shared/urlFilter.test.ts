import { readQuery, writeFilter } from './urlFilter';

function read(query: string) {
  const { text, page } = readQuery(new URLSearchParams(query));
  return { cluster: text('cluster'), page };
}

it.each(['', 'page=0', 'page=-2', 'page=1e9', 'page=x', 'cluster=+'])(
  'reads "%s" as the first page of all clusters',
  query => {
    expect(read(query)).toEqual({ page: 1 });
  },
);

it('survives a trip through the URL', () => {
  const filter = { cluster: 'arn:aws:eks:eu/a&b', page: 3 };
  const url = writeFilter(filter, filter.page).toString();
  expect(read(url)).toEqual(filter);
});
