import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { BackstageClient } from '../backstage/backstageClient';
import {
  type Backstage,
  type BackstageOptions,
  startBackstage,
} from '../backstage/startBackstage';
import { startReplicas } from '../backstage/startReplicas';
import { startPostgres } from '../postgres/startPostgres';
import type { DemoOptions, OnStop } from './options';

/** The demo's Backstage: one process on SQLite, or replicas on PostgreSQL. */
export interface DemoBackend extends BackstageClient {
  /** Where the log is. With replicas, a pattern. */
  log: string;
  /** Whether this run began with an empty database. */
  isNew: boolean;
  /** Resolves when no process is left to answer. */
  exited: Promise<string>;
  /** What demo.json says about the processes. */
  summary: {
    replicas?: { url: string; pid: number }[];
    catalog?: { url: string; pid: number };
    postgres?: object;
  };
}

const describe = ({ url, pid }: Backstage) => ({ url, pid });

export async function startBackend(
  { postgres: onPostgres, splitCatalog }: DemoOptions,
  options: BackstageOptions & { dir: string },
  onStop: OnStop,
): Promise<DemoBackend> {
  const database = join(options.dir, onPostgres ? 'postgres' : 'db');
  const isNew = !existsSync(database);
  if (!onPostgres) {
    const backstage = await startBackstage(options);
    onStop(backstage.stop);
    return {
      ...backstage,
      isNew,
      log: join(options.dir, 'backstage.log'),
      summary: {},
    };
  }

  const postgres = await startPostgres({ dir: database });
  onStop(postgres.stop);
  const started = await startReplicas({
    ...options,
    postgres,
    splitCatalog,
    portVariable: 'POLYFEA_WEB_SERVER_PORT',
  });
  onStop(started.stop);
  const { replicas, catalog } = started;
  return {
    ...started,
    isNew,
    log: join(options.dir, '*', 'backstage.log'),
    exited: Promise.all(replicas.map(it => it.exited)).then(String),
    summary: {
      replicas: replicas.map(describe),
      catalog: catalog && describe(catalog),
      postgres: postgres.connection,
    },
  };
}
