import { gapsOf } from './gaps';

const source = (cluster, kind, state, since) => ({
  cluster,
  kind,
  state,
  since,
});

it('makes one gap for each cluster and way of failing, since the earliest failure', () => {
  const gaps = gapsOf(
    [
      undefined,
      source('staging', 'Pod', 'live', '2026-01-01'),
      source('staging', 'Rollout', 'not-installed', '2026-01-01'),
      source('staging', 'Job', 'forbidden', '2026-01-02'),
      source('production', 'Pod', 'stale', '2026-01-04'),
      source('production', 'Job', 'stale', '2026-01-03'),
    ],
    failing => ({ reason: failing.map(({ kind }) => kind).join() }),
  );

  expect(gaps.map(gap => Object.values(gap).join(' '))).toEqual([
    'unavailable staging forbidden 2026-01-02 Job',
    'unavailable production stale 2026-01-03 Pod,Job',
  ]);
});
