import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import {
  createServer as createHttpServer,
  type RequestListener,
} from 'node:http';
import { createServer } from 'node:net';

export const LOOPBACK = '127.0.0.1';

const handedOut = new Set<number>();

/** Resolves to the reason why a loopback port cannot be used, if there is one. */
export function portProblem(port: number): Promise<string | undefined> {
  return new Promise(resolve => {
    const server = createServer();
    server.once('error', (error: NodeJS.ErrnoException) =>
      resolve(error.code === 'EADDRINUSE' ? 'it is in use' : error.message),
    );
    server.listen(port, LOOPBACK, () => server.close(() => resolve(undefined)));
  });
}

/**
 * A free loopback port. It lies below the range of outgoing connections, so none of
 * them can take it while its server is starting or is stopped for a while.
 */
export async function freePort(): Promise<number> {
  for (let attempt = 0; attempt < 100; attempt++) {
    const port = randomInt(12_000, 32_000);
    if (handedOut.has(port)) continue;
    handedOut.add(port);
    if (!(await portProblem(port))) return port;
  }
  throw new Error(`Found no free port on ${LOOPBACK}`);
}

/** Serves on a loopback port, by default a free one. `stop` also cuts open connections. */
export async function serve(listener: RequestListener, wantedPort?: number) {
  const server = createHttpServer(listener);
  // A busy client would not notice that an idle connection was closed, and fail on it.
  server.keepAliveTimeout = 0;
  const port = wantedPort ?? (await freePort());
  await once(server.listen(port, LOOPBACK), 'listening');
  async function stop() {
    const closed = new Promise(resolve => server.close(resolve));
    server.closeAllConnections();
    await closed;
  }
  return { port, url: `http://${LOOPBACK}:${port}`, stop };
}
