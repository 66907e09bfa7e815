import { identityOf } from '@capstan-gitops/core';
import fc from 'fast-check';
import { ObjectStore } from './ObjectStore';
import { StoreGroup } from './StoreGroup';

const RUNS = { seed: 1, numRuns: 100 };

it('stores on and off the heap hold what a Map would, and change together', async () => {
  const raw = fc.record({
    metadata: fc.record({
      namespace: fc.constantFrom('shop', 'till'),
      name: fc.constantFrom('a', 'b', 'c'),
      uid: fc.constantFrom('1', '1', '2'),
    }),
    value: fc.oneof(fc.constant('same'), fc.jsonValue({ maxDepth: 1 })),
  });
  const step = fc.oneof(
    fc.tuple(fc.constantFrom('put', 'put', 'remove'), raw),
    fc.tuple(fc.constantFrom('list', 'failed list'), fc.array(raw)),
  );
  const project = it => ({ ...identityOf(it), value: it.value });
  const keyOf = ({ namespace, name }) => `${namespace}/${name}`;
  const entryOf = it => [keyOf(it.metadata), JSON.stringify(project(it))];
  const contents = store =>
    new Map(Array.from(store.values(), it => [keyOf(it), JSON.stringify(it)]));

  async function play(steps) {
    const group = new StoreGroup({ covers: () => true });
    const heard = [[], []];
    const stores = [false, true].map(
      (offHeap, index) =>
        new ObjectStore({ project, offHeap }, (before, after) => {
          heard[index].push(JSON.stringify([before, after]));
          expect(contents(stores[0])).toEqual(contents(stores[1]));
        }),
    );
    for (const store of stores) group.add(store);
    let model = new Map();
    for (const [action, input] of steps) {
      if (action === 'put') model.set(...entryOf(input));
      if (action === 'remove') model.delete(keyOf(input.metadata));
      if (action === 'list') model = new Map(input.map(entryOf));
      if (Array.isArray(input)) {
        await group
          .replace(new AbortController().signal, async add => {
            input.forEach(add);
            if (action !== 'list') throw new Error(action);
          })
          .catch(error => {
            if (error.message !== action) throw error;
          });
      } else group[action](input);
      expect(stores.map(contents)).toEqual([model, model]);
      expect(stores[1].slots.size).toBe(model.size);
    }
    expect(heard[1]).toEqual(heard[0]);
  }
  await fc.assert(fc.asyncProperty(fc.array(step), play), RUNS);
});
