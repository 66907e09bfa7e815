import { CatalogCache } from './CatalogCache';
import { IdleCache } from './IdleCache';

afterEach(() => {
  jest.restoreAllMocks();
  jest.useRealTimers();
});

describe('a read of the catalog', () => {
  /** Each value is the number of the load that gave it. */
  function cacheOf(entities: number) {
    let now = 1;
    let loads = 0;
    jest.spyOn(performance, 'now').mockImplementation(() => now);
    const cache = new CatalogCache(() => entities);
    const load = jest.fn(async () => ++loads);
    async function readAfter(ms: number) {
      now += ms;
      const value = await cache.get(load);
      await new Promise(setImmediate);
      return value;
    }
    return { load, readAfter };
  }

  it('is shared by concurrent readers, and awaited again after a second if it is small', async () => {
    const { readAfter } = cacheOf(10);
    expect(await Promise.all([readAfter(0), readAfter(0)])).toEqual([1, 1]);
    expect([await readAfter(900), await readAfter(200)]).toEqual([1, 2]);
  });

  it('is renewed in the background if it is large, unless it is far too old', async () => {
    const { load, readAfter } = cacheOf(5_000);
    await readAfter(0);
    await readAfter(9_000);
    expect(load).toHaveBeenCalledTimes(1);
    expect([await readAfter(2_000), await readAfter(0)]).toEqual([1, 2]);
    expect(await readAfter(21_000)).toBe(3);
  });

  it('hides a failure only while the last value is usable', async () => {
    const { load, readAfter } = cacheOf(5_000);
    await readAfter(0);
    load.mockRejectedValue(new Error('down'));
    expect([await readAfter(11_000), await readAfter(1_000)]).toEqual([1, 1]);
    await expect(readAfter(9_000)).rejects.toThrow('down');
  });
});

it('frees a value a minute after its last use', () => {
  jest.useFakeTimers();
  const cache = new IdleCache();
  cache.get(() => 'first');
  jest.advanceTimersByTime(50_000);
  expect(cache.get(() => 'second')).toBe('first');
  jest.advanceTimersByTime(50_000);
  expect(cache.peek()).toBe('first');
  jest.advanceTimersByTime(10_000);
  expect(cache.peek()).toBeUndefined();
});
