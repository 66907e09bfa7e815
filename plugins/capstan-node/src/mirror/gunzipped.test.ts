import fc from 'fast-check';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { gunzipped } from './gunzipped';

async function* inChunks(bytes, size) {
  for (let at = 0; at < bytes.length; at += size)
    yield bytes.subarray(at, at + size);
}

it('gives back the bytes, however the body is cut', async () => {
  const part = fc.uint8Array({ maxLength: 6_000, size: 'max' });
  await fc.assert(
    fc.asyncProperty(
      part,
      fc.nat(40),
      fc.integer({ min: 1, max: 9_000 }),
      async (bytes, copies, size) => {
        const plain = Buffer.concat(Array(copies).fill(bytes));
        const read = await buffer(gunzipped(inChunks(gzipSync(plain), size)));
        expect(read.equals(plain)).toBe(true);
      },
    ),
    { seed: 1, numRuns: 50 },
  );
});

it.each([
  ['cut short', gzipSync('{"items":[]}').subarray(0, -4), /unexpected end/],
  ['not gzip', Buffer.from('<html>Bad gateway</html>'), /incorrect header/],
])('fails on a body that is %s', async (_, bytes, cause) => {
  await expect(buffer(gunzipped(inChunks(bytes, 5)))).rejects.toThrow(cause);
});
