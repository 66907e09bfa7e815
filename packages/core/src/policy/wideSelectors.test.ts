import { world } from './__testUtils__/world';

const resourceSelector = { matchLabels: { app: 'a' } };
const results = (count: number, prefix: string) =>
  Array.from({ length: count }, (_, at) => ({
    policy: `${prefix}${at}`,
    result: at === 7 ? 'fail' : 'pass',
    resourceSelector,
  }));

it('counts once what the selectors of a namespace spread too widely, for as long as they do', () => {
  const lab = world();
  const labels = { app: 'a' };
  for (let at = 0; at < 100; at++) lab.object(`Deployment/d${at}`, { labels });
  lab.report('one', results(60, 'q'));
  lab.report('two', results(40, 'p'));
  const counts = () =>
    [
      lab.rowsOf('Deployment/d0'),
      lab.wholeRowsOf('Deployment/d0'),
      lab.unattached(),
    ].map(rows => rows.length);
  expect(counts()).toEqual([100, 100, 0]);

  lab.object('Deployment/last', { labels });
  // Every workload's answer changes, not only the new one's.
  expect(lab.index.flush().news).toHaveLength(101);
  expect(counts()).toEqual([1, 100, 100]);
  expect(lab.rowsOf('Deployment/d0')).toMatchObject([
    { policy: 'p7', result: 'fail' },
  ]);

  lab.report('two', results(5, 'p'));
  expect(counts()).toEqual([65, 65, 0]);
});
