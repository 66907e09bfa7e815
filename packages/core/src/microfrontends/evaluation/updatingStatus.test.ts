import fc from 'fast-check';
import { clusters, RUNS } from '../__testUtils__/arbitraries';
import {
  frontendClass,
  microFrontend,
  only,
  registryOf,
} from '../__testUtils__/resources';
import { statusUpdates } from './statusUpdates';

const updatesOf = (objects, second = 0) =>
  statusUpdates(registryOf(objects), new Date(second * 1000));

function merged(held, patch) {
  if (typeof patch !== 'object' || Array.isArray(patch)) return patch;
  const result = { ...held };
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete result[key];
    else if (value !== undefined) result[key] = merged(result[key], value);
  }
  return result;
}

function reconciled(objects, second = 0) {
  const updates = updatesOf(objects, second);
  return objects.map(object => {
    const update = updates.find(it => it.object.uid === object.metadata.uid);
    return { ...object, status: merged(object.status, update?.patch ?? {}) };
  });
}

it('needs one round from any earlier status, and leaves no trace of it', () => {
  fc.assert(
    fc.property(clusters, clusters, (before, after) => {
      const earlier = reconciled(before);
      const done = reconciled(
        after.map(object => ({
          ...object,
          status: earlier.find(it => it.metadata.uid === object.metadata.uid)
            ?.status,
        })),
      );
      expect(updatesOf(done, 99)).toEqual([]);
      expect(done).toEqual(reconciled(after));
    }),
    RUNS,
  );
});

it('moves the time of only those conditions that changed, and keeps those of others', () => {
  const closed = frontendClass('app', only());
  const [, refused] = reconciled([closed, microFrontend('a/m')]);
  const foreign = {
    type: 'example.com/Scanned',
    status: 'True',
    reason: 'Clean',
    message: '',
    lastTransitionTime: '1970-01-01T00:00:01Z',
  };
  refused.status.conditions.push(foreign);

  const [, { status }] = reconciled([frontendClass('app'), refused], 60);
  const moved = status.conditions.filter(
    it => it.lastTransitionTime === '1970-01-01T00:01:00Z',
  );
  expect(moved.map(it => it.type)).toEqual([
    'Ready',
    'NamespacePolicyValid',
    'Accepted',
  ]);
  expect(status.conditions).toContainEqual(foreign);
  expect(status).not.toHaveProperty('rejectionReason');
});
