import { identityOf } from '@capstan-gitops/core';
import fc from 'fast-check';
import { Compressor } from './Compressor';
import { ObjectStore } from './ObjectStore';
import { Slab } from './Slab';
import { StoreGroup } from './StoreGroup';

const RUNS = { seed: 1, numRuns: 100 };
const many = arbitrary => fc.array(arbitrary, { maxLength: 80, size: 'max' });

it('a slab holds what a Map would, in at most twice the room', () => {
  const step = fc.oneof(
    fc.record({ length: fc.nat(3_000), fill: fc.nat(255) }),
    fc.record({ remove: fc.nat() }),
  );
  fc.assert(
    fc.property(many(step), steps => {
      const slab = new Slab();
      const model = new Map();
      for (const { length, fill, remove } of steps) {
        if (remove === undefined) {
          const value = Buffer.alloc(length, fill);
          const id = slab.add(value);
          if (model.has(id)) throw new Error(`Id ${id} is in use`);
          model.set(id, value);
        } else if (model.size > 0) {
          const id = [...model.keys()][remove % model.size];
          slab.delete(id);
          model.delete(id);
        }
        const held = [...model];
        const wrong = held.filter(([id, value]) => !slab.get(id).equals(value));
        expect(wrong).toEqual([]);
        const bytes = held.reduce((sum, [, it]) => sum + it.length + 8, 0);
        expect(slab.capacity).toBeLessThanOrEqual(2 * Math.max(bytes, 1024));
      }
    }),
    RUNS,
  );
});

describe('the compressor', () => {
  it('gives back every text, whatever it has learnt since', () => {
    const part = fc.oneof(
      fc.constantFrom('"name":', 'x'.repeat(300), 'żółw 🐢', '\0\0\0\0'),
      fc.string({ unit: 'binary', maxLength: 150, size: 'max' }),
    );
    const text = fc.array(part).map(parts => parts.join(''));
    fc.assert(
      fc.property(many(text), texts => {
        const compressor = new Compressor();
        const packed = texts.map(it => compressor.compress(it));
        expect(packed.map(it => compressor.decompress(it))).toEqual(texts);
      }),
      { ...RUNS, numRuns: 30 },
    );
  });

  it('shrinks a text that resembles an earlier one', () => {
    const compressor = new Compressor();
    const [first, second] = ['cart', 'till'].map(name =>
      compressor.compress(
        JSON.stringify({ name, image: `registry.example.com/shop/${name}` }),
      ),
    );
    expect(second.length).toBeLessThan(first.length / 2);
  });
});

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
