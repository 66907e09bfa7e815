import {
  type BackstageOptions,
  type ControlPlane,
  type GitServer,
  locatorConfig,
  namespaceNamed,
  type Postgres,
  type Relay,
  type Replicas,
  startControlPlane,
  startGitServer,
  startPostgres,
  startRelay,
  startReplicas,
} from '@capstan-gitops/devcluster';
import { join } from 'node:path';

export const CLUSTERS = ['east', 'west'];
export const TEAMS = ['payments', 'retail', 'stores'];
export const NAMESPACE = 'shop';
export const REPLICAS = 3;

export interface RelayedCluster {
  cluster: ControlPlane;
  token: string;
  /** One for each replica, so that each can lag in its own way. */
  relays: Relay[];
}

const ORG = TEAMS.flatMap(team => [
  { kind: 'Group', name: team, spec: { type: 'team', children: [] } },
  { kind: 'User', name: `${team}-dev`, spec: { memberOf: [team] } },
])
  .map(({ name, ...rest }) =>
    JSON.stringify({
      apiVersion: 'backstage.io/v1alpha1',
      metadata: { name },
      ...rest,
    }),
  )
  .join('\n---\n');

/** Two clusters, a Git server, PostgreSQL and three replicas, each of which can be made to fail. */
export class Rig {
  readonly clusters: RelayedCluster[] = [];
  git!: GitServer;
  postgres!: Postgres;
  backstage!: Replicas;
  readonly #stops: (() => Promise<void>)[] = [];

  /** With `dir`, logs and data stay there. */
  constructor(
    private readonly dir?: string,
    readonly graceSeconds = 10,
  ) {}

  async start(options: Pick<BackstageOptions, 'modules'> = {}): Promise<void> {
    this.git = this.#own(await startGitServer({ files: { 'org.yaml': ORG } }));
    this.postgres = this.#own(await startPostgres());
    this.clusters.push(
      ...(await Promise.all(CLUSTERS.map(name => this.#startCluster(name)))),
    );
    await this.startBackstage(options);
  }

  /** Replaces any replicas that run, on the same database. */
  async startBackstage(options: {
    modules?: string[];
    count?: number;
    splitCatalog?: boolean;
  }): Promise<void> {
    await this.backstage?.stop();
    this.backstage = await startReplicas({
      count: REPLICAS,
      ...options,
      dir: this.dir && join(this.dir, 'backstage'),
      postgres: this.postgres,
      config: this.#config(),
      configOf: index => this.#locators(index),
    });
  }

  async stop(): Promise<void> {
    await this.backstage?.stop();
    await Promise.all(this.#stops.splice(0).map(stop => stop()));
  }

  #own<T extends { stop(): Promise<void> }>(part: T): T {
    this.#stops.push(part.stop);
    return part;
  }

  async #startCluster(name: string): Promise<RelayedCluster> {
    const cluster = this.#own(
      await startControlPlane({
        name,
        // Without the cache, a compaction takes effect at once.
        extraApiServerArgs: name === CLUSTERS[0] ? ['--watch-cache=false'] : [],
      }),
    );
    const { token } = await cluster.capstanToken({
      optIn: ['operator-instances'],
    });
    await cluster.admin.apply(namespaceNamed(NAMESPACE));
    const relays = await Promise.all(
      Array.from({ length: REPLICAS }, async () =>
        this.#own(await startRelay({ targets: () => [cluster.port] })),
      ),
    );
    return { cluster, token, relays };
  }

  #locators(index: number) {
    const clusters = this.clusters.map(({ cluster, token, relays }) => ({
      ...cluster.locatorEntry(token),
      url: `https://127.0.0.1:${relays[index].port}`,
    }));
    return { kubernetes: locatorConfig(clusters) };
  }

  #config() {
    return {
      backend: { reading: { allow: [{ host: this.git.host }] } },
      catalog: {
        locations: [{ type: 'url', target: this.git.fileUrl('org.yaml') }],
      },
      capstan: {
        removal: { graceSeconds: this.graceSeconds },
        workloads: { auditSeconds: 5, catalogUrl: { refreshSeconds: 5 } },
      },
    };
  }
}
