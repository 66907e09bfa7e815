import {
  evaluateRegistry,
  polyfeaKinds,
} from '@capstan-gitops/core/microfrontends';
import { ClusterController } from './ClusterController';

const { classes } = polyfeaKinds({
  annotationPrefix: 'farm.io',
  terasky: { annotationPrefix: 'terasky.backstage.io' },
});

/** A cluster of classes whose status never changes, whatever is written. */
function rig({ count = 1, answer = 200 } = {}) {
  const state = { version: 1, answer, isCurrent: true, isElected: true };
  const request = jest.fn(async () => ({ status: state.answer, body: {} }));
  const event = { success: jest.fn(), fail: jest.fn() };
  const logger = { info: jest.fn(), warn: jest.fn() };
  const registry = () =>
    evaluateRegistry({
      classes: Array.from({ length: count }, (_, at) =>
        classes.project({
          metadata: {
            name: `c${at}`,
            uid: `u${at}`,
            resourceVersion: String(state.version),
          },
          spec: { baseUri: '/' },
        }),
      ),
      microFrontends: [],
      webComponents: [],
    });
  const cluster = {
    registry,
    isCurrent: () => state.isCurrent,
    sources: () => [{ since: new Date(0).toISOString() }],
  };
  const controller = new ClusterController(
    'lab',
    {
      auditor: { createEvent: async () => event },
      logger,
      microfrontends: { cluster: () => cluster },
      mirror: { request },
    },
    {
      async transaction() {
        if (!state.isElected) throw new Error('replaced');
      },
    },
  );
  const run = async (ms: number) => {
    controller.request();
    await jest.advanceTimersByTimeAsync(ms);
    return request.mock.calls.length;
  };
  return { state, request, event, logger, run };
}

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

it('writes a status once, even if the CRD drops it', async () => {
  const { run, event } = rig({ count: 205 });
  expect(await run(1_000)).toBe(205);
  expect(await run(600_000)).toBe(205);
  expect(await run(1_000)).toBe(205);
  expect(event.success).toHaveBeenCalledTimes(205);
});

it('writes nothing while a source is not live', async () => {
  const { run, state } = rig();
  state.isCurrent = false;
  expect(await run(60_000)).toBe(0);
  state.isCurrent = true;
  expect(await run(100)).toBe(1);
});

it('stops after the batch in which it loses the lease', async () => {
  const { run, state, request } = rig({ count: 25 });
  request.mockImplementation(async () => {
    state.isElected = false;
    return { status: 200, body: {} };
  });
  expect(await run(60_000)).toBe(10);
});

it.each([403, 422, 500])('backs off from %i, and recovers', async answer => {
  const { run, state, event, logger } = rig({ answer });
  expect(await run(60_000)).toBe(9);
  expect(event.fail).toHaveBeenCalledTimes(9);
  expect(logger.warn).toHaveBeenCalledTimes(1);
  state.answer = 200;
  await run(15_000);
  expect(event.success).toHaveBeenCalledTimes(1);
});

it('slows down, and says so, when another controller overwrites it', async () => {
  const { run, state, logger } = rig();
  let writes = 0;
  for (let round = 0; round < 600; round++) {
    state.version++;
    writes = await run(100);
  }
  expect(writes).toBe(11);
  expect(logger.warn.mock.calls).toEqual([
    [expect.stringContaining('Something else keeps changing')],
  ]);
});
