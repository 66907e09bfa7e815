// Runs inside the namespace of `startConfinedDaemon`. Arguments: SOCKET_FOLDER COMMAND…
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { LOOPBACK } from '../support/ports';
import { bridgeTo } from './bridge';

const [folder, command, ...args] = process.argv.slice(2);

execFileSync('ip', ['link', 'set', 'lo', 'up']);
const bridges = readdirSync(folder).map(port =>
  bridgeTo({ path: join(folder, port) }).listen(Number(port), LOOPBACK),
);
Promise.all(bridges.map(bridge => once(bridge, 'listening'))).then(() =>
  spawn(command, args, { stdio: 'inherit' }).on('exit', code =>
    process.exit(code ?? 1),
  ),
);
