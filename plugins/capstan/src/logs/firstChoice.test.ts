import { firstChoice } from './firstChoice';

const since = '2027-01-01T14:02:00Z';
const exit = (at = since) => ({ reason: 'Error', exitCode: 1, at });

const pod = (name, fields, app = {}) => ({
  name,
  defaultContainer: 'app',
  containers: [
    { name: 'proxy', state: 'Running', restarts: 0 },
    { name: 'app', state: 'Running', restarts: 0, ...app },
  ],
  ...fields,
});

it.each([
  ['crash-loop', 'CrashLoopBackOff', 3, exit(), true],
  ['crash-loop', 'Running', 3, exit(), true],
  ['crash-loop', 'Error', 3, exit(), false],
  ['job-failed', 'Error', 0, exit(), false],
  ['probe', 'Running', 2, exit('2027-01-01T14:03:00Z'), true],
  ['probe', 'Running', 2, exit('2026-12-01T00:00:00Z'), false],
])(
  'opens the run that failed: %s, now %s, %d restarts, %j',
  (cause, state, restarts, lastExit, previous) => {
    const pods = [pod('a', { cause }, { state, restarts, lastExit })];
    const diagnosis = { cause, since, container: 'app' };
    expect(firstChoice({ diagnosis }, pods)).toEqual({
      pod: 'a',
      container: 'app',
      previous,
    });
  },
);

it('takes the pod and container that a diagnosis counts', () => {
  const pods = [
    pod('healthy', { revision: 3 }),
    pod('other-cause', { revision: 3, cause: 'probe' }),
    pod('older', { revision: 2, cause: 'crash-loop' }),
    pod('counted', { revision: 3, cause: 'crash-loop' }),
  ];
  const diagnosis = { cause: 'crash-loop', container: 'proxy', revisions: [3] };
  expect(firstChoice({ diagnosis }, pods)).toMatchObject({
    pod: 'counted',
    container: 'proxy',
  });
  expect(firstChoice({ diagnosis }, pods.slice(0, 1))).toBeUndefined();
});

it("tells a primary's pods from those on trial", () => {
  const cause = 'crash-loop';
  const pods = [
    pod('trial', { cause }),
    pod('stable', { cause, primary: true }),
  ];
  const podFor = fields =>
    firstChoice({ diagnosis: { cause, ...fields } }, pods).pod;
  expect([podFor({}), podFor({ primary: true })]).toEqual(['trial', 'stable']);
});

it('opens the current log of a pod that restarted once and runs', () => {
  const pods = [pod('a', {}, { restarts: 1, lastExit: exit() })];
  expect(firstChoice({ pod: 'a' }, pods)).toMatchObject({ previous: false });
  expect(firstChoice({ pod: 'gone' }, pods)).toBeUndefined();
});
