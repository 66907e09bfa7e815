import fc from 'fast-check';
import { emptied } from './emptied';

const KEY = 'schema';
const word = fc.constantFrom(KEY, 'a', 'é', '{', '}', '"', '\\', `"${KEY}":{x`);
const { json } = fc.letrec(tie => ({
  json: fc.oneof(
    { maxDepth: 4 },
    word,
    fc.array(tie('json'), { maxLength: 3 }),
    fc.dictionary(word, tie('json'), { maxKeys: 3, noNullPrototype: true }),
  ),
}));

async function read(bytes, size) {
  async function* chunks() {
    for (let at = 0; at < bytes.length; at += size)
      yield bytes.subarray(at, at + size);
  }
  const parts = [];
  for await (const part of emptied(KEY, chunks())) parts.push(part);
  return Buffer.concat(parts).toString();
}

it('empties the objects under the key and nothing else, wherever the chunks end', async () => {
  const isEmptied = (key, value) =>
    key === KEY && typeof value === 'object' && !Array.isArray(value);
  await fc.assert(
    fc.asyncProperty(json, fc.integer({ min: 1, max: 40 }), async (a, size) => {
      const value = { first: a, [KEY]: { a }, last: a };
      expect(await read(Buffer.from(JSON.stringify(value)), size)).toBe(
        JSON.stringify(value, (key, it) => (isEmptied(key, it) ? {} : it)),
      );
    }),
    { seed: 1, numRuns: 300 },
  );
});

it('gives all of an event before the next chunk arrives', async () => {
  async function* open() {
    yield Buffer.from('{"schema":{"a":1},"sche":1}\n');
    throw new Error('It waited for more');
  }
  const parts = emptied(KEY, open());
  const [first, second] = [await parts.next(), await parts.next()];
  expect(`${first.value}${second.value}`).toBe('{"schema":{},"sche":1}\n');
});
