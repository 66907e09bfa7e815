import { startControlPlane, waitFor } from '@capstan-gitops/devcluster';
import type { ClustersResponse } from '@capstan-gitops/backstage-plugin-capstan-common';
import { Catalog, type CatalogOptions } from './Catalog';
import { Fleet } from './Fleet';
import { type Workload, workloadAt } from './manifests';
import { messageOf, progress } from './progress';

/**
 * The catalog's default pace at 1,000 entities. Left at 100 seconds for 10,000, its
 * own reprocessing would never catch up, with or without Capstan.
 */
const REPROCESS_SECONDS_EACH = 0.1;

type SideName = 'capstan' | 'bare';

function configFor(fleets: Fleet[]): object {
  const clusters = fleets.map(({ cluster, access }) =>
    cluster.locatorEntry(access.token),
  );
  return {
    kubernetes: {
      serviceLocatorMethod: { type: 'multiTenant' },
      clusterLocatorMethods: [{ type: 'config', clusters }],
    },
    capstan: {
      clusters: clusters.map(({ name }) => ({
        name,
        environment: 'production',
      })),
    },
  };
}

/** What the scenarios share. Each part starts when it is first asked for. */
export class Lab {
  readonly #cleanUps: (() => unknown)[] = [];
  #fleet?: Promise<Fleet>;
  #capstan?: Promise<Catalog>;
  #bare?: Promise<Catalog>;
  readonly #shelved = new Map<SideName, Catalog>();

  constructor(readonly workloads: number) {}

  /** The control plane, with all its workloads. */
  fleet(): Promise<Fleet> {
    this.#fleet ??= this.startFleet(
      'bench',
      Array.from({ length: this.workloads }, (_, at) => workloadAt(at)),
    );
    return this.#fleet;
  }

  /** A Backstage whose Capstan has put every workload into the catalog. */
  capstan(): Promise<Catalog> {
    this.#capstan ??= this.#syncCapstan();
    return this.#capstan;
  }

  /** A bare catalog with the entities that `capstan()` had when it was first asked for. */
  bare(): Promise<Catalog> {
    this.#bare ??= this.#syncBare();
    return this.#bare;
  }

  /** A catalog is never idle, so it must not run beside scenarios that do without it. */
  async stopBare(): Promise<void> {
    const bare = await this.#bare?.catch(() => undefined);
    this.#bare = undefined;
    await bare?.stop();
  }

  /** Another control plane, which the caller may stop. */
  async startFleet(name: string, workloads: Workload[]): Promise<Fleet> {
    progress(`Starting the control plane ${name}`);
    const cluster = await this.#own(startControlPlane({ name }));
    const fleet = new Fleet(cluster, await cluster.capstanToken(), workloads);
    await fleet.create();
    return fleet;
  }

  /** Another Backstage with Capstan, which the caller stops. */
  startCapstan(fleets: Fleet[], config: object = {}): Promise<Catalog> {
    return this.#startCatalog({ config: [configFor(fleets), config] });
  }

  /** The same Backstage without Capstan, which the caller stops. */
  startBare(): Promise<Catalog> {
    return this.#startCatalog({ capstan: false });
  }

  /** Ends a catalog that has all of `fleet()`, and keeps its data to spare `capstan()` or `bare()` a sync. */
  async shelve(side: SideName, catalog: Catalog): Promise<void> {
    await this.#shelved.get(side)?.stop();
    await catalog.backstage.kill('SIGTERM');
    this.#shelved.set(side, catalog);
  }

  /** Runs when the benchmark ends, however it does. It must be safe to run twice. */
  onStop(cleanUp: () => unknown): void {
    this.#cleanUps.push(cleanUp);
  }

  async stop(): Promise<void> {
    for (let next = this.#cleanUps.pop(); next; next = this.#cleanUps.pop()) {
      try {
        await next();
      } catch (error) {
        progress(`Could not clean up: ${messageOf(error)}`);
      }
    }
  }

  /** A part that is still starting is waited for, so that its files go too. */
  #own<T extends { stop(): Promise<void> }>(starting: Promise<T>): Promise<T> {
    const started = starting.catch(() => undefined);
    this.onStop(async () => (await started)?.stop());
    return starting;
  }

  get #reprocessSeconds(): number {
    return Math.max(100, this.workloads * REPROCESS_SECONDS_EACH);
  }

  #withPace(config: CatalogOptions['config']): object[] {
    const processingInterval = { seconds: this.#reprocessSeconds };
    return [{ catalog: { processingInterval } }, config ?? []].flat();
  }

  async #unshelve(side: SideName, config?: object) {
    const catalog = this.#shelved.get(side);
    this.#shelved.delete(side);
    await catalog?.backstage.restart({ config: this.#withPace(config) });
    // Or all that fell due on the shelf would be processed at once.
    await catalog?.probe('spreadProcessing', this.#reprocessSeconds);
    return catalog;
  }

  async #startCatalog(options: CatalogOptions): Promise<Catalog> {
    const config = this.#withPace(options.config);
    const catalog = await this.#own(Catalog.start({ ...options, config }));
    await catalog.addTeams();
    return catalog;
  }

  async #syncCapstan(): Promise<Catalog> {
    const fleet = await this.fleet();
    progress('Starting Backstage with Capstan');
    const catalog =
      (await this.#unshelve('capstan', configFor([fleet]))) ??
      (await this.startCapstan([fleet]));
    await catalog.untilComponents(this.workloads);
    await untilMirrored(catalog);
    return catalog;
  }

  async #syncBare(): Promise<Catalog> {
    const shelved = await this.#unshelve('bare');
    if (shelved) return shelved;
    const entities = await (await this.capstan()).components();
    progress('Starting a bare catalog with the same entities');
    const catalog = await this.startBare();
    await catalog.probe('provide', entities);
    await catalog.untilComponents(entities.length);
    return catalog;
  }
}

/** Waits until Capstan has listed every kind that the cluster has. */
export async function untilMirrored(capstan: Catalog): Promise<void> {
  await waitFor(
    async () => {
      const { clusters } = await capstan.request<ClustersResponse>(
        '/api/capstan/clusters',
      );
      const sources = clusters.flatMap(cluster => cluster.sources);
      const behind = sources.find(
        ({ state, connecting }) =>
          connecting || (state !== 'live' && state !== 'not-installed'),
      );
      if (behind) throw new Error(`${behind.kind} is ${behind.state}`);
      return sources.length > 0;
    },
    { timeoutMs: 300_000, intervalMs: 500, description: 'a complete mirror' },
  );
}
