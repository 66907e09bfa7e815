import createKnex, { type Knex } from 'knex';
import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { workDir } from '../support/paths';
import { freePort, LOOPBACK } from '../support/ports';
import { type Daemon, run, startDaemon } from '../support/processes';
import { serverHome } from './serverHome';

const USER = 'backstage';

const SETTINGS = {
  listen_addresses: LOOPBACK,
  unix_socket_directories: '',
  // Each plugin of each replica has a pool of up to ten.
  max_connections: 500,
  shared_buffers: '32MB',
  // Leaves nothing in /dev/shm if the server is killed.
  dynamic_shared_memory_type: 'mmap',
  // Commits still outlast a crash of the server, though not of the machine.
  fsync: 'off',
};

export interface Postgres {
  /** As `backend.database.connection` wants it. */
  connection: { host: string; port: number; user: string; password: string };
  /** A client of one database, which `stop` closes. */
  client(database: string): Knex;
  /** Ends the server and keeps its data: in order, or as a crash would. */
  halt(how?: 'shutdown' | 'crash'): Promise<void>;
  /** Halts if running, and starts on the same port with the same data. */
  restart(): Promise<void>;
  stop(): Promise<void>;
}

/** Starts a real PostgreSQL on loopback. With `dir`, its data and log are kept there across runs. */
export async function startPostgres(
  options: { dir?: string } = {},
): Promise<Postgres> {
  const dir = workDir('database', options.dir);
  const passwordFile = join(dir.path, 'password');
  if (!existsSync(passwordFile))
    writeFileSync(passwordFile, randomBytes(24).toString('hex'), {
      mode: 0o600,
    });
  const connection = {
    host: LOOPBACK,
    port: await freePort(),
    user: USER,
    password: readFileSync(passwordFile, 'utf8'),
  };
  const home = await serverHome(dir.path);
  const data = join(home.path, 'data');
  const context = { user: home.user, cwd: home.path, env: { LC_ALL: 'C' } };
  const clients = new Map<string, Knex>();
  let daemon: Daemon | undefined;

  function client(database: string): Knex {
    const knex =
      clients.get(database) ??
      createKnex({
        client: 'pg',
        connection: { ...connection, database },
        pool: { min: 0 },
        log: { warn() {} },
      });
    clients.set(database, knex);
    return knex;
  }

  async function halt(how = 'shutdown') {
    await daemon?.stop(how === 'crash' ? 'SIGQUIT' : 'SIGINT');
  }

  async function restart() {
    await halt();
    daemon = startDaemon({
      ...context,
      name: 'PostgreSQL',
      command: join(home.bin, 'postgres'),
      args: [
        ...['-D', data],
        ...Object.entries({ ...SETTINGS, port: connection.port }).map(
          ([name, value]) => `--${name}=${value}`,
        ),
      ],
      logFile: join(dir.path, 'postgres.log'),
    });
    await daemon.ready(async () =>
      Boolean(await client('postgres').raw('select 1')),
    );
  }

  async function stop() {
    await halt();
    await Promise.all([...clients.values()].map(knex => knex.destroy()));
    home.leave({ keepData: Boolean(options.dir) });
    await dir.dispose();
  }

  try {
    if (!existsSync(join(data, 'PG_VERSION'))) {
      const args = [
        `--pgdata=${data}`,
        `--username=${USER}`,
        `--pwfile=${join(home.path, 'password')}`,
        '--auth=scram-sha-256',
        '--encoding=UTF8',
        '--no-sync',
      ];
      await run(join(home.bin, 'initdb'), args, context);
    }
    await restart();
  } catch (error) {
    await stop();
    throw error;
  }
  return { connection, client, halt, restart, stop };
}
