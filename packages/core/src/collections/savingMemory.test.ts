import fc from 'fast-check';
import { SetMap, shareParts } from '.';

const RUNS = { seed: 1, numRuns: 200 };

it('shares equal parts, and changes no value', () => {
  const [a, b] = ['a', 'b'].map(name =>
    shareParts({ name, spec: { labels: { app: 'cart' }, ports: [80] } }),
  );
  expect(a.spec.labels).toBe(b.spec.labels);
  expect(a.spec.ports).toBe(b.spec.ports);
  expect(() => a.spec.ports.push(443)).toThrow(TypeError);
  const parts = { gap: { unique: 1, owner: undefined }, whole: { unique: 1 } };
  expect(Object.keys(shareParts(parts).whole)).toEqual(['unique']);

  const key = fc.constantFrom('a', 'b', '0', '__proto__');
  fc.assert(
    fc.property(fc.array(fc.dictionary(key, fc.jsonValue())), values => {
      const texts = values.map(value => JSON.stringify(value));
      const kept = texts.map(text => shareParts(JSON.parse(text)));
      expect(kept.map(value => JSON.stringify(value))).toEqual(texts);
    }),
    RUNS,
  );
});

it('keeps sets of any size as a Map of Sets would', () => {
  const step = fc.tuple(
    fc.constantFrom('add', 'add', 'delete'),
    fc.constantFrom('a', 'b'),
    fc.nat(7),
  );
  fc.assert(
    fc.property(fc.array(step, { size: 'medium' }), steps => {
      const sets = new SetMap();
      const model = { a: new Set(), b: new Set() };
      for (const [operation, key, value] of steps) {
        sets[operation](key, value);
        model[key][operation](value);
        expect([...sets.get(key)]).toEqual([...model[key]]);
        expect([...sets.values(key)]).toEqual([...model[key]]);
        expect(sets.count(key)).toBe(model[key].size);
        expect(sets.has(key, value)).toBe(model[key].has(value));
        expect(sets.has(key)).toBe(model[key].size > 0);
        expect([...sets.keys()].includes(key)).toBe(model[key].size > 0);
      }
    }),
    RUNS,
  );
});
