import { HeapGroupedMap } from '@capstan-gitops/core';
import fc from 'fast-check';
import { Compressor } from './Compressor';
import { OffHeapGroupedMap } from './OffHeapGroupedMap';
import { OffHeapMap } from './OffHeapMap';

const RUNS = { seed: 1, numRuns: 30 };
const many = arbitrary => fc.array(arbitrary, { maxLength: 80, size: 'max' });

const part = fc.oneof(
  fc.constantFrom('"name":', 'x'.repeat(300), 'żółw 🐢', '🐢🐍', '\0\0\0\0'),
  fc.string({ unit: 'binary', maxLength: 150, size: 'max' }),
);
const text = fc.array(part).map(parts => parts.join(''));

it('gives back every value, whatever its compressor has learnt since', () => {
  fc.assert(
    fc.property(many(text), texts => {
      const map = new OffHeapGroupedMap();
      texts.forEach((it, at) => map.set('', String(at), it));
      expect(texts.map((_, at) => map.get('', String(at)))).toEqual(texts);
    }),
    RUNS,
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

it('holds what a map on the heap would, also after a group was read whole', () => {
  const step = fc.record({
    group: fc.constantFrom('', 'a', 'a', '1'),
    key: fc.nat(11).map(String),
    value: fc.option(fc.record({ n: fc.nat() }), { nil: undefined }),
  });
  const sorted = items => [...items].sort();
  fc.assert(
    fc.property(many(step), steps => {
      const maps = [new OffHeapGroupedMap(), new HeapGroupedMap()];
      const [map, model] = maps;
      for (const { group, key, value } of steps) {
        for (const it of maps) it.set(group, key, value);
        expect(map.get(group, key)).toEqual(value);
        expect(map.group(group)).toEqual(model.group(group));
        expect([...map.group(group).keys()]).toEqual(sorted(model.keys(group)));
        expect([...map.keys(group)]).toEqual(sorted(model.keys(group)));
        expect([...map.groups()]).toEqual(sorted(model.groups()));
        expect(map.size).toBe(model.size);
      }
    }),
    RUNS,
  );
});

it('lists every key of a large group once, while they are being deleted', () => {
  const [map, other] = [new OffHeapGroupedMap(), new OffHeapGroupedMap()];
  const keys = Array.from({ length: 1_200 }, (_, at) => `key-${at}`).sort();
  for (const key of keys) for (const it of [map, other]) it.set('', key, 1);

  const seen = [];
  for (const key of map.keys('')) {
    seen.push(key);
    map.set('', key, undefined);
  }

  expect(seen).toEqual(keys);
  expect([...map.groups()]).toEqual([]);
  map.clear();
  expect([...other.keys('')]).toEqual(keys);
});

it("gives a stored map's value as a new copy, also after an iteration", () => {
  const map = new OffHeapMap();
  map.set('cart', { replicas: 1 });
  const [iterated] = map.values();

  iterated.replicas = 2;
  map.get('cart').replicas = 3;

  expect(map.get('cart')).toEqual({ replicas: 1 });
});
