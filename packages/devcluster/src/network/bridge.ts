import {
  connect,
  createServer,
  type NetConnectOpts,
  type Server,
} from 'node:net';
import { pipeline } from 'node:stream';

/** A server that passes each connection on to the target. */
export function bridgeTo(target: NetConnectOpts): Server {
  return createServer({ noDelay: true }, client =>
    pipeline(client, connect({ ...target, noDelay: true }), client, () => {}),
  );
}
