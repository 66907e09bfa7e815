import { SteeringIndex } from './SteeringIndex';

// While it is not known, a workload sends no notification and offers no restart.
it.each([
  [{ state: 'live', listed: true }, true],
  [{ state: 'not-installed', listed: true }, true],
  [{ state: 'forbidden', listed: false }, true],
  [{ state: 'stale', listed: false }, true],
  [{ state: 'stale', listed: false, connecting: true }, false],
  [{ state: 'stale', listed: true }, false],
  [{ state: 'forbidden', listed: true }, false],
])('with the source %j, whether the steering is known is %s', (source, is) => {
  const steering = new SteeringIndex({
    mirror: { watch: () => ({ subscribe() {}, sourceOf: () => source }) },
    groupOf: () => 'apps',
  });
  steering.watch({ steers: [{ group: 'apps', kind: 'Deployment' }] });
  expect(steering.isKnown({ kind: 'Deployment' })).toBe(is);
});
