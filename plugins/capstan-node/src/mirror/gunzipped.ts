import { Gunzip } from 'minizlib';

/** Inflates to a few objects, so that no buffer lives long enough to reach the old generation. */
const STEP_BYTES = 2048;

/** Node's own stream takes a turn of the event loop for each chunk, and a busy catalog makes turns slow. */
export async function* gunzipped(
  body: AsyncIterable<Buffer>,
): AsyncGenerator<Buffer> {
  const parts: Buffer[] = [];
  const gunzip = new Gunzip({});
  gunzip.on('data', part => parts.push(part));
  gunzip.on('error', error => {
    throw error;
  });
  try {
    for await (const chunk of body) {
      for (let at = 0; at < chunk.length; at += STEP_BYTES) {
        gunzip.write(chunk.subarray(at, at + STEP_BYTES));
        yield* parts.splice(0);
      }
    }
    gunzip.end();
    yield* parts;
  } finally {
    gunzip.close();
  }
}
