import type { HttpClient } from 'isomorphic-git';

const TIMEOUT_SECONDS = 30;
const MAX_MEBIBYTES = 256;

async function collect(
  parts: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
): Promise<Uint8Array[]> {
  const all: Uint8Array[] = [];
  let size = 0;
  for await (const part of parts) {
    size += part.length;
    if (size > MAX_MEBIBYTES * 2 ** 20)
      throw new Error(`it is larger than ${MAX_MEBIBYTES} MiB`);
    all.push(part);
  }
  return all;
}

async function* replay(parts: Uint8Array[]) {
  yield* parts;
}

/** An HTTP client that, unlike isomorphic-git's own, is bounded in time and size. */
export const gitHttp: HttpClient = {
  async request({ url, method, headers, body }) {
    const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
    try {
      const sent = body && Buffer.concat(await collect(body));
      const send = () => fetch(url, { method, headers, body: sent, signal });
      // The server may just have closed an idle connection. A push has its own retries.
      const response = await (url.endsWith('/git-receive-pack')
        ? send()
        : send().catch(send));
      return {
        url: response.url,
        method,
        statusCode: response.status,
        statusMessage: response.statusText,
        headers: Object.fromEntries(response.headers),
        body: replay(await collect(response.body ?? [])),
      };
    } catch (error) {
      if (signal.aborted)
        throw new Error(`no answer within ${TIMEOUT_SECONDS} seconds`);
      throw error instanceof Error && error.cause instanceof Error
        ? error.cause
        : error;
    }
  },
};
