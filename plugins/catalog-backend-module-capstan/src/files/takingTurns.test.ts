import fc from 'fast-check';
import { HostQueue } from './HostQueue';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

const batch = fc.record({
  tenants: fc.subarray(['a', 'b', 'c'], { minLength: 1 }),
  count: fc.integer({ min: 1, max: 80 }),
  pace: fc.constantFrom('unknown', 'quick', 'slow'),
  takesMs: fc.constantFrom(10, 3_000, 20_000),
  thenMs: fc.constantFrom(0, 500, 15_000),
});

it('runs each job once, and has a turn at once for a tenant with none', () =>
  fc.assert(
    fc.asyncProperty(fc.array(batch, { maxLength: 5 }), async batches => {
      const queue = new HostQueue(() => {});
      const runs: number[] = [];
      const load = { running: 0, most: 0 };
      for (const { tenants, count, pace, takesMs, thenMs } of batches) {
        for (let left = count; left > 0; left--) {
          const id = runs.push(0) - 1;
          const run = async () => {
            runs[id]++;
            load.most = Math.max(load.most, ++load.running);
            await new Promise(resolve => setTimeout(resolve, takesMs));
            load.running--;
          };
          queue.add({ pace, run }, tenants);
        }
        await jest.advanceTimersByTimeAsync(thenMs);
      }
      const run = jest.fn(async () => {});
      queue.add({ pace: 'unknown', run }, ['bystander']);
      expect(run).toHaveBeenCalledTimes(1);
      await jest.runAllTimersAsync();
      expect(runs).toEqual(runs.map(() => 1));
      expect(load.most).toBeLessThanOrEqual(128 + 3);
    }),
    { seed: 1, numRuns: 15 },
  ));
