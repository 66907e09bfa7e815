// Runs inside each Backstage of the benchmark, with or without Capstan.
import {
  coreServices,
  createBackendModule,
} from '@backstage/backend-plugin-api';
import type { Entity } from '@backstage/catalog-model';
import {
  catalogProcessingExtensionPoint,
  type EntityProviderConnection,
} from '@backstage/plugin-catalog-node';
import { existsSync, readFileSync } from 'node:fs';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { LoopShifter } from './LoopShifter';
import { WriteRecorder } from './WriteRecorder';

export type ProbeCommand =
  | 'provide'
  | 'spreadProcessing'
  | 'makeOverdue'
  | 'overdue'
  | 'liveHeap'
  | 'peakRss'
  | 'cpuMs'
  | 'watchStalls'
  | 'longestStallMs'
  | 'holdLoop'
  | 'releaseLoop'
  | 'startRecording'
  | 'recorded'
  | 'stopRecording';

function peakRssBytes(): number {
  // On Linux, maxRSS starts from the size of the process that forked this one.
  const status = '/proc/self/status';
  const kibibytes = existsSync(status)
    ? Number(/VmHWM:\s*(\d+)/.exec(readFileSync(status, 'utf8'))?.[1])
    : process.resourceUsage().maxRSS;
  return kibibytes * 1024;
}

/** In bytes: the least of three readings, each after a full collection, as the catalog is never idle. */
async function liveHeap(): Promise<number> {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  let least = Infinity;
  for (let reading = 0; reading < 3; reading++) {
    await sleep(500);
    collect();
    least = Math.min(least, process.memoryUsage().heapUsed);
  }
  return least;
}

function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

export default createBackendModule({
  pluginId: 'catalog',
  moduleId: 'bench-probe',
  register(env) {
    env.registerInit({
      deps: {
        database: coreServices.database,
        httpRouter: coreServices.httpRouter,
        processing: catalogProcessingExtensionPoint,
      },
      async init({ database, httpRouter, processing }) {
        const recorder = new WriteRecorder(database);
        const shifter = new LoopShifter();
        const stalls = monitorEventLoopDelay({ resolution: 5 });
        let connection: EntityProviderConnection;
        processing.addProcessor(shifter);
        processing.addEntityProvider({
          getProviderName: () => 'bench',
          async connect(established) {
            connection = established;
          },
        });

        /** Makes the entities due evenly between now and this many seconds from now. */
        async function spreadOver(seconds: number) {
          const knex = await database.getClient();
          await knex('refresh_state').update({
            next_update_at: knex.raw(
              "datetime('now', (? * (rowid * 7919 % ?)) || ' seconds')",
              [Math.sign(seconds), Math.round(Math.abs(seconds))],
            ),
          });
        }

        const commands: Record<ProbeCommand, (input: unknown) => unknown> = {
          provide: entities =>
            connection.applyMutation({
              type: 'delta',
              added: (entities as Entity[]).map(entity => ({ entity })),
              removed: [],
            }),
          // The catalog waits between one interval and one and a half.
          spreadProcessing: interval => spreadOver(Number(interval) * 1.25),
          makeOverdue: seconds => spreadOver(-Number(seconds)),
          async overdue() {
            const knex = await database.getClient();
            const [{ count }] = await knex('refresh_state')
              .where('next_update_at', '<=', knex.fn.now())
              .count({ count: '*' });
            return Number(count);
          },
          liveHeap,
          peakRss: peakRssBytes,
          cpuMs,
          watchStalls() {
            stalls.reset();
            stalls.enable();
          },
          longestStallMs() {
            stalls.disable();
            return stalls.max / 1e6;
          },
          holdLoop: () => shifter.hold(connection),
          releaseLoop: () => shifter.release(),
          startRecording: () => recorder.start(),
          recorded: () => recorder.refs(),
          stopRecording: () => recorder.stop(),
        };
        httpRouter.use((request, response, next) => {
          const [, command] =
            Object.entries(commands).find(
              ([name]) => request.path === `/bench/${name}`,
            ) ?? [];
          if (!command) {
            next();
            return;
          }
          json(request)
            .then(command)
            .then(result => response.json(result ?? null), next);
        });
      },
    });
  },
});
