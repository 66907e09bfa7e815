import type { Entity } from '@backstage/catalog-model';
import { ANNOTATION_PLACEMENTS } from '@capstan-gitops/backstage-plugin-capstan-common';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Catalog } from './Catalog';
import type { BenchCluster } from './BenchCluster';
import { type Lab, untilMirrored } from './Lab';
import type { Workload } from './manifests';
import { progress } from './progress';
import {
  evenlyRandom,
  inMebibytes,
  inSeconds,
  median,
  seededRandom,
} from './sampling';
import type { Figure } from './Scenario';

const CATALOG_POLL_MS = 1_000;
/** Lets the peak include Capstan's check of what it has just written. */
const AFTERMATH_MS = 5_000;
/** Without this, a slow start-up would make the mirror give up on the paused API server. */
const PATIENT_MIRROR = { capstan: { mirror: { stallSeconds: 600 } } };

interface Side {
  start(): Promise<Catalog>;
  feed?: Entity[];
  end(catalog: Catalog): Promise<void>;
}

/** A sync that ended with half-made entities would look faster than it is. */
function assertComplete(entities: Entity[], workloads: Workload[]): void {
  const byName = new Map(entities.map(it => [it.metadata.name, it]));
  for (const { name, owner } of workloads) {
    const entity = byName.get(name);
    const placements = entity?.metadata.annotations?.[ANNOTATION_PLACEMENTS];
    if (
      JSON.parse(placements ?? '[]').length !== 2 ||
      entity?.spec?.owner !== `group:default/${owner}`
    ) {
      throw new Error(`${name} is incomplete: ${JSON.stringify(entity)}`);
    }
  }
}

/** Checks every component of a finished sync, and reads the peak of memory after that. */
export async function readBack(
  catalog: Catalog,
  workloads: Workload[],
  hasCapstan: boolean,
) {
  const entities = await catalog.components();
  assertComplete(entities, workloads);
  if (hasCapstan) await untilMirrored(catalog);
  await sleep(AFTERMATH_MS);
  return { entities, peakRss: await catalog.probe<number>('peakRss') };
}

// The API server is paused during start-up, so the clock starts with Backstage idle
// and the mirror empty, and covers all of Capstan's discovery and listing.
async function timeSync(clusters: BenchCluster[], side: Side, delayMs: number) {
  const workloads = clusters.flatMap(cluster => cluster.workloads);
  const signal = (name: NodeJS.Signals) =>
    clusters.forEach(({ controlPlane }) =>
      process.kill(controlPlane.pid, name),
    );
  let catalog: Catalog | undefined;
  signal('SIGSTOP');
  try {
    let cpuBefore: number;
    try {
      catalog = await side.start();
      await sleep(delayMs);
      cpuBefore = await catalog.probe<number>('cpuMs');
    } finally {
      signal('SIGCONT');
    }
    const startedAt = performance.now();
    const [ms] = await Promise.all([
      catalog
        .untilComponents(workloads.length)
        .then(() => performance.now() - startedAt),
      side.feed && catalog.probe('provide', side.feed),
    ]);
    const cpuMs = (await catalog.probe<number>('cpuMs')) - cpuBefore;
    const { entities, peakRss } = await readBack(
      catalog,
      workloads,
      !side.feed,
    );
    await side.end(catalog);
    return { ms, cpuMs, peakRss, entities };
  } catch (error) {
    await catalog?.stop();
    throw error;
  }
}

type Sync = Omit<Awaited<ReturnType<typeof timeSync>>, 'entities'>;
type Round = { capstan: Sync; bare: Sync };

/** Syncs these clusters into an empty catalog, then the same entities into a bare one. */
export async function timeColdSyncs(
  lab: Lab,
  clusters: BenchCluster[],
  count: number,
  { suspend = false } = {},
): Promise<Round[]> {
  const end = (side: 'capstan' | 'bare') => (catalog: Catalog) =>
    suspend ? lab.suspend(side, catalog) : catalog.stop();
  const rounds: Round[] = [];
  for (const phase of evenlyRandom(count, seededRandom(1))) {
    const delayMs = (1 + phase) * CATALOG_POLL_MS;
    const { entities, ...capstan } = await timeSync(
      clusters,
      {
        start: () => lab.startCapstan(clusters, PATIENT_MIRROR),
        end: end('capstan'),
      },
      delayMs,
    );
    const { entities: _same, ...bare } = await timeSync(
      clusters,
      { start: () => lab.startBare(), feed: entities, end: end('bare') },
      delayMs,
    );
    rounds.push({ capstan, bare });
    progress(
      `Round ${rounds.length} of ${count}: Capstan ${inSeconds(capstan.ms)}, bare ${inSeconds(bare.ms)}`,
    );
  }
  return rounds;
}

/** The ratio of Capstan's median to the bare catalog's. */
export function compare<Key extends keyof Sync>(
  key: string,
  rounds: Record<keyof Round, Pick<Sync, Key>>[],
  measured: Key,
  atMost?: number,
): Figure {
  const describe = measured === 'peakRss' ? inMebibytes : inSeconds;
  const capstan = rounds.map(round => round.capstan[measured]);
  const bare = rounds.map(round => round.bare[measured]);
  return {
    key,
    target: atMost ? { atMost } : undefined,
    value: median(capstan) / median(bare),
    basis: `${describe(median(capstan))}; bare catalog ${describe(median(bare))}`,
    samples: { capstan, bare },
  };
}
