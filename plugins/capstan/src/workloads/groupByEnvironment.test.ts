import { groupByEnvironment } from './groupByEnvironment';

it('follows the given order, loses no placement, and puts quiet ones last', () => {
  const groups = groupByEnvironment(
    ['dev', 'staging', 'production'],
    [
      { name: 'homeless' },
      { name: 'blank', environment: '' },
      { name: 'unlisted', environment: 'lab' },
      { name: 'service', environment: 'production' },
      { name: 'web', environment: 'production', health: 'healthy' },
      { name: 'preview', environment: 'staging', health: 'degraded' },
    ],
  );
  expect(
    groups.map(group => [group.environment, group.placements.map(p => p.name)]),
  ).toEqual([
    ['staging', ['preview']],
    ['production', ['web', 'service']],
    ['lab', ['unlisted']],
    [undefined, ['homeless', 'blank']],
  ]);
});
