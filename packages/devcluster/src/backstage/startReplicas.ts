import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import type { Postgres } from '../postgres/startPostgres';
import { workDir } from '../support/paths';
import { freePort, LOOPBACK } from '../support/ports';
import { type BackstageClient, backstageClient } from './backstageClient';
import { startBalancer } from './startBalancer';
import {
  type Backstage,
  type BackstageOptions,
  startBackstage,
} from './startBackstage';

interface ReplicasOptions extends BackstageOptions {
  postgres: Postgres;
  /** Default: 3. */
  count?: number;
  /** Runs the catalog in one more process, and in none of the replicas. */
  splitCatalog?: boolean;
  /** A layer of config for one process. The catalog's own comes after the replicas. */
  configOf?(index: number): object;
  /** A variable of `env` that names a second port. Each process gets its own, and they share that one. */
  portVariable?: string;
}

/** As a client, it speaks to the one address that the replicas share. */
export interface Replicas extends BackstageClient {
  dir: string;
  replicas: Backstage[];
  /** The catalog's own process, if it has one. */
  catalog?: Backstage;
  /** The process that holds a plugin's lease, if it still runs. */
  writer(pluginId?: 'catalog' | 'capstan'): Promise<Backstage | undefined>;
  stop(): Promise<void>;
}

const urlOf = (port: number) => `http://${LOOPBACK}:${port}`;

/** The settings that docs/operate/production.md asks for. */
const sharedConfig = (url: string, { connection }: Postgres) => ({
  app: { baseUrl: url },
  backend: {
    baseUrl: url,
    database: {
      client: 'pg',
      connection: {
        ...connection,
        directory: null,
        idle_in_transaction_session_timeout: 10_000,
      },
    },
  },
  catalog: { stitchingStrategy: { stitchTimeout: { seconds: 10 } } },
  events: { useEventBus: 'always' },
  host: { replicated: true },
});

function splitConfig(role: 'catalog' | 'rest', url: string, catalog: string) {
  const endpoint = (base: string, plugin: string) => ({
    target: { internal: `${base}/api/{{pluginId}}` },
    plugins: [plugin],
  });
  const toCatalog = endpoint(catalog, 'catalog');
  return {
    host: { role },
    discovery: {
      endpoints:
        role === 'rest' ? [toCatalog] : [toCatalog, endpoint(url, '*')],
    },
  };
}

/** Starts replicas of the host backend, all at once, on one PostgreSQL and behind one loopback port. */
export async function startReplicas(
  options: ReplicasOptions,
): Promise<Replicas> {
  const { postgres, count = 3, splitCatalog, portVariable = '' } = options;
  const dir = workDir('replicas', options.dir);
  const port = options.port ?? (await freePort());
  const url = urlOf(port);
  const token = options.token ?? randomBytes(24).toString('hex');
  const ports = await Promise.all(
    Array.from({ length: count + (splitCatalog ? 1 : 0) }, freePort),
  );
  const served = ports.slice(0, count);
  const balancers = [await startBalancer(port, served)];
  const secondPort = Number(options.env?.[portVariable]);
  const secondPorts = secondPort ? await Promise.all(ports.map(freePort)) : [];
  if (secondPort)
    balancers.push(
      await startBalancer(secondPort, secondPorts.slice(0, count), served),
    );

  const outcomes = await Promise.allSettled(
    ports.map((ownPort, index) => {
      const role = index === count ? 'catalog' : 'rest';
      return startBackstage({
        ...options,
        token,
        port: ownPort,
        env: secondPort
          ? { ...options.env, [portVariable]: `${secondPorts[index]}` }
          : options.env,
        dir: join(dir.path, role === 'rest' ? `replica-${index + 1}` : role),
        frontend: options.frontend && role === 'rest',
        config: [
          sharedConfig(url, postgres),
          splitCatalog ? splitConfig(role, url, urlOf(ports[count])) : {},
          options.config ?? [],
          options.configOf?.(index) ?? {},
        ].flat(),
      });
    }),
  );
  const processes = outcomes.flatMap(it => ('value' in it ? it.value : []));

  async function stop() {
    await Promise.all(processes.map(it => it.stop()));
    await Promise.all(balancers.map(it => it.stop()));
    await dir.dispose();
  }

  const failure = outcomes.find(it => it.status === 'rejected');
  if (failure) {
    await stop();
    throw failure.reason;
  }
  return {
    ...backstageClient(url, token),
    dir: dir.path,
    replicas: processes.slice(0, count),
    catalog: processes[count],
    async writer(pluginId = 'catalog') {
      const [{ holder }] = await postgres
        .client(`backstage_plugin_${pluginId}`)<{ holder: string }>(
          'capstan_lease',
        )
        .select('holder');
      return processes.find(it => holder.split(' ')[1] === String(it.pid));
    },
    stop,
  };
}
