import { standInWorkloads } from '../deployments/__testUtils__/standIns';
import { PolicyEvaluator } from './PolicyEvaluator';
import { EntityPolicy } from './EntityPolicy';
import { FaultIndex } from './FaultIndex';

const check = { result: 'pass', severity: 'none', engine: 'e', policy: 'p' };
/** A stand-in for the live results, in which every workload passes. */
const results = {
  onChange() {},
  flush() {},
  index: {
    countWide: () => 0,
    findingsOf: object => [{ check, time: 0, object }],
    unreadKindsIn: () => [],
  },
  watchesOf: () => ({
    covers: () => true,
    sources: () => [{ state: 'live' }],
  }),
};

it.each([
  [{ state: 'stale', listed: false }, 'unavailable'],
  [{ state: 'forbidden', listed: false }, 'unavailable'],
  [{ state: 'forbidden', listed: false, kind: 'Service' }, 'passing'],
  [{ state: 'stale', listed: true }, 'passing'],
  [{ state: 'not-installed', listed: false }, 'passing'],
])(
  'with another cluster %j, an entity with a selector is %s',
  async (state, expected) => {
    const { workloads, mirror, ownership } = standInWorkloads(2);
    jest
      .spyOn(workloads.graph, 'sources')
      .mockReturnValue([{ cluster: 'far', kind: 'Deployment', ...state }]);
    const evaluator = new PolicyEvaluator(mirror, workloads, results);
    const rows = await ownership.read();
    const [, entity] = rows.entities;
    const live = { entity, placements: workloads.placementsOf(entity) };
    const policy = new EntityPolicy({ read: async () => live }, evaluator, []);

    expect((await policy.summary()).status).toBe(expected);
    expect(
      new FaultIndex(rows, workloads, evaluator)
        .entities(() => true)
        .map(({ verdict }) => verdict.status),
    ).toEqual(['passing', expected]);
  },
);
