import { WorkLoop } from './WorkLoop';

const logger = { info: jest.fn(), warn: jest.fn() };
beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

it('joins requests, and runs once more for those made during a run', async () => {
  let finish;
  const job = jest.fn(() => new Promise<void>(resolve => (finish = resolve)));
  const loop = new WorkLoop('Work', job, logger);
  loop.request(60_000);
  loop.request(10);
  await jest.advanceTimersByTimeAsync(10);
  loop.request();
  loop.request();
  await jest.advanceTimersByTimeAsync(100);
  expect(job).toHaveBeenCalledTimes(1);
  finish();
  await jest.advanceTimersByTimeAsync(100);
  finish();
  await jest.advanceTimersByTimeAsync(100_000);
  expect(job).toHaveBeenCalledTimes(2);
});

it('retries until it succeeds, and logs the failure once', async () => {
  let failures = 5;
  const job = jest.fn(async () => {
    if (failures-- > 0) throw new Error('down');
  });
  new WorkLoop('Work', job, logger).request();
  await jest.advanceTimersByTimeAsync(100_000);
  expect(job).toHaveBeenCalledTimes(6);
  expect(logger.warn.mock.calls).toEqual([
    ['Work failed and will be retried: Error: down'],
  ]);
});
