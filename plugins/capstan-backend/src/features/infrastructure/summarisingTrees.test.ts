import { troubleOf } from './summary';

it('gives a cause as last known if its own watch fails, though that of the root works', () => {
  const place = { cluster: 'prod', group: 'example.com', namespace: 'shop' };
  const object = { ...place, kind: 'Bucket', name: 'logs' };
  const stale = { since: '2026-01-01T10:00:00Z', reason: 'timeout' };
  const tree: any = {
    ...place,
    kind: 'Store',
    name: 'files',
    health: 'degraded',
    children: [{ ...object, stale, children: [] }],
    causes: [{ object }],
  };
  expect(troubleOf(tree)).toMatchObject([{ stale }]);
});
