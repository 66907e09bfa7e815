import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { Transform } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort, LOOPBACK } from '../support/ports';

const TICK_MS = 50;

export interface Relay {
  port: number;
  /** Cuts every connection, or those to one port. New ones work. */
  cut(toPort?: number): void;
  /** Limits each direction of each connection. 0 holds everything back, and Infinity lifts the limit. */
  limit(bytesPerSecond: number): void;
  stop(): Promise<void>;
}

/** Passes TCP connections from one loopback port to others, so TLS and WebSockets go through as they are. */
export async function startRelay(options: {
  /** The ports to try for a new connection, in order. */
  targets(): number[];
  port?: number;
}): Promise<Relay> {
  const links = new Map<Socket, number | undefined>();
  let rate = Infinity;

  const valve = (client: Socket) =>
    new Transform({
      async transform(chunk: Buffer, _encoding, done) {
        let rest = chunk;
        while (rest.length > 0 && !client.destroyed) {
          if (rate < Infinity) await sleep(TICK_MS);
          const size = Math.min(
            Math.ceil((rate * TICK_MS) / 1000),
            rest.length,
          );
          if (size > 0) this.push(rest.subarray(0, size));
          rest = rest.subarray(size);
        }
        done();
      },
    });

  function forward(client: Socket, [port, ...others]: number[]) {
    if (port === undefined || client.destroyed) {
      client.destroy();
      return;
    }
    const server = connect({ host: LOOPBACK, port, noDelay: true });
    let isConnected = false;
    links.set(client, port);
    client.once('close', () => server.destroy());
    server.on('error', () =>
      isConnected ? client.destroy() : forward(client, others),
    );
    server.once('connect', () => {
      isConnected = true;
      client.pipe(valve(client)).pipe(server);
      server.pipe(valve(client)).pipe(client);
    });
  }

  const listener = createServer({ noDelay: true }, client => {
    client.on('error', () => {}).once('close', () => links.delete(client));
    forward(client, options.targets());
  });
  const port = options.port ?? (await freePort());
  await once(listener.listen(port, LOOPBACK), 'listening');

  function cut(toPort?: number) {
    for (const [client, target] of links)
      if (toPort === undefined || toPort === target) client.destroy();
  }

  return {
    port,
    cut,
    limit(bytesPerSecond) {
      rate = bytesPerSecond;
    },
    async stop() {
      const closed = new Promise(resolve => listener.close(resolve));
      cut();
      await closed;
    },
  };
}
