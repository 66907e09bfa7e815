import { alertOf } from './alerts';

const ENDED = '2026-01-01T12:00:00Z';
const CRASH = { cause: 'crash-loop', title: 'Crashes', message: 'It exits.' };
const pods = (ready, desired) => ({ replicas: { ready, desired } });

function alertOn({ release, writtenAfter = -60, diagnoses = [], ...parts }) {
  const writers = [{ at: Date.parse(ENDED) + writtenAfter * 1000 }];
  const workload = {
    uid: 'target',
    template: { writers },
    status: { images: ['app:2'], ...pods(0, 0), ...parts.target },
    primary: {
      images: ['app:1'],
      health: 'healthy',
      ...pods(2, 2),
      ...parts.primary,
    },
  };
  const rollout = release && {
    health: release,
    uid: 'canary',
    finishedAt: ENDED,
  };
  return alertOf(workload, rollout, diagnoses, []);
}

const starting = { health: 'degraded', ...pods(0, 1) };
const down = { health: 'degraded', ...pods(0, 2) };

it.each([
  ['a target that is scaled to zero', { release: 'healthy' }, 'well'],
  [
    'a target that starts',
    { release: 'progressing', target: starting },
    'moving',
  ],
  ['the same while nothing is known to steer it', { target: starting }, 'well'],
  [
    'a failure from before the present template',
    { release: 'degraded', writtenAfter: 60 },
    'unclear',
  ],
])('%s is no alert', (_, world, calm) => expect(alertOn(world)).toBe(calm));

it.each([
  [
    'a failed release',
    { release: 'degraded', writtenAfter: 2 },
    { type: 'degraded', evidence: 'reported', version: 'app:2' },
  ],
  [
    'a primary without a ready pod',
    { release: 'healthy', primary: down, diagnoses: [CRASH] },
    { type: 'down', evidence: 'diagnosed', version: undefined },
  ],
  [
    'the same while the canary serves',
    {
      release: 'progressing',
      primary: down,
      target: pods(1, 1),
      diagnoses: [CRASH],
    },
    { type: 'degraded', version: undefined },
  ],
  [
    'an outage under an outdated failure',
    { release: 'degraded', writtenAfter: 60, primary: down },
    { type: 'down' },
  ],
])('%s is an alert', (_, world, alert) =>
  expect(alertOn(world)).toMatchObject(alert),
);
