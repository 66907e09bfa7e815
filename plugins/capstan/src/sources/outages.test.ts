import { findOutages } from './outages';

const EARLY = '2026-01-01T10:00:00Z';
const LATE = '2026-01-01T10:00:00.500Z';

const source = (kind, state, rest = {}) => ({
  cluster: 'production',
  group: '',
  kind,
  state,
  since: LATE,
  listed: true,
  connecting: false,
  objects: 0,
  ...rest,
});

it('finds none when kinds are live or not installed', () => {
  expect(
    findOutages([
      source('Service', 'live'),
      source('Rollout', 'not-installed'),
    ]),
  ).toEqual([]);
});

it('makes one of a dead cluster, dated from its earliest source', () => {
  const reason = 'Connection refused';
  expect(
    findOutages([
      source('Service', 'stale', { reason }),
      source('Deployment', 'stale', { reason, since: EARLY }),
      source('Rollout', 'not-installed'),
      source('Service', 'live', { cluster: 'staging' }),
    ]),
  ).toEqual([
    {
      cluster: 'production',
      status: 'stale',
      since: EARLY,
      causes: [{ reason, sources: [] }],
    },
  ]);
});

it('names the sources when only some are affected', () => {
  const [outage] = findOutages([
    source('Service', 'live'),
    source('CronJob', 'forbidden', { reason: 'No role', namespace: 'shop' }),
  ]);
  expect(outage.causes).toEqual([
    { reason: 'No role', sources: ['CronJob in shop'] },
  ]);
});

it('keeps a first attempt, a failure and a refusal apart', () => {
  const outages = findOutages([
    source('Service', 'stale', { connecting: true }),
    source('Deployment', 'stale'),
    source('CronJob', 'forbidden'),
  ]);
  expect(outages.map(outage => outage.status)).toEqual([
    'connecting',
    'stale',
    'forbidden',
  ]);
});
