import { beyondUpkeep, isList } from './audit';
import { asJson, asTable } from './report';
import { evenlyRandom, percentile, seededRandom } from './sampling';

describe('the report', () => {
  const outcome = {
    workloads: 10,
    failures: { idle: 'No audit log\nand more' },
    figures: [
      { key: 'exact', value: 1.15, target: { atMost: 1.15 }, basis: 'a' },
      { key: 'over', value: 1.1501, target: { atMost: 1.15 }, basis: 'b' },
      { key: 'under', value: 39.999, target: { atLeast: 40 }, basis: 'c' },
    ],
  };

  it('never rounds a miss into its target', () => {
    const table = asTable(outcome);
    expect(table).toMatch(/exact +1\.15 +≤ 1\.15 +met/);
    expect(table).toMatch(/over +1\.16 +≤ 1\.15 +MISSED/);
    expect(table).toMatch(/under +39\.99 +≥ 40 +MISSED/);
    expect(table).toMatch(/FAILED idle: No audit log\n$/);
  });

  it('writes each figure, unrounded, under its key', () => {
    expect(JSON.parse(asJson(outcome))).toMatchObject({
      over: 1.1501,
      under: 39.999,
      details: { exact: { met: true }, over: { met: false } },
      failures: outcome.failures,
    });
  });
});

describe('sampling', () => {
  it('interpolates percentiles, and has none for no samples', () => {
    expect(percentile([40, 10, 30, 20], 50)).toBe(25);
    expect(percentile([0, 100], 95)).toBe(95);
    expect(percentile([7], 95)).toBe(7);
    expect(() => percentile([], 50)).toThrow('no samples');
  });

  it('covers every part of a period once, the same way for the same seed', () => {
    const phases = evenlyRandom(5, seededRandom(1));
    const parts = phases.map(phase => Math.floor(phase * 5));
    expect(parts.sort()).toEqual([0, 1, 2, 3, 4]);
    expect(evenlyRandom(5, seededRandom(1))).toEqual(phases);
    expect(evenlyRandom(5, seededRandom(2))).not.toEqual(phases);
  });
});

describe('counting requests', () => {
  const request = (verb, uri) => ({ user: 'capstan', verb, uri });
  const renewal = request('watch', '/api/v1/services?resourceVersion=7');

  it.each([
    ['list', '?limit=1', true],
    ['watch', '?watch=true', true],
    ['watch', '?resourceVersion=0', true],
    ['watch', '?resourceVersion=7&sendInitialEvents=true', true],
    ['watch', '?resourceVersion=7', false],
    ['get', '/cart', false],
  ])('says whether %s %s is a list', (verb, rest, expected) => {
    expect(isList(request(verb, `/api/v1/services${rest}`))).toBe(expected);
  });

  it('excuses upkeep only at the pace of a timer', () => {
    const check = request('get', '/version');
    const discovery = request('get', '/apis/apps/v1');
    const upkeep = [check, check, discovery, renewal, renewal];
    expect(beyondUpkeep(upkeep, [renewal], 8)).toEqual([]);
    expect(beyondUpkeep(upkeep, [renewal], 4)).toEqual([check, renewal]);
  });

  it('never excuses a read, a list or a new watch', () => {
    const requests = [
      request('get', '/api/v1/namespaces/shop'),
      request('list', '/api/v1/services?limit=1'),
      request('list', '/apis/apps/v1/deployments'),
      request('watch', '/api/v1/services?resourceVersion=0'),
      request('watch', '/api/v1/pods?resourceVersion=7'),
    ];
    expect(beyondUpkeep(requests, [renewal], 60)).toEqual(requests);
  });
});
