import {
  coreServices,
  type LoggerService,
} from '@backstage/backend-plugin-api';
import {
  byEnvironment,
  kindId,
  workloadKinds,
  type KindSpec,
  type Workload,
} from '@capstan-gitops/core';
import { polyfeaKinds } from '@capstan-gitops/core/microfrontends';
import {
  readCapstanConfig,
  type CapstanConfig,
} from '../config/readCapstanConfig';
import type { GraphService } from '../graph/GraphService';
import { graphServiceRef } from '../graph/service';
import { Listeners } from '../mirror/Listeners';
import { mirrorServiceRef } from '../mirror/service';
import type { MirroredKind, MirrorService } from '../mirror/types';
import { rootServiceRef } from '../rootServiceRef';
import {
  ClusterMicrofrontends,
  type MicrofrontendCluster,
} from './ClusterMicrofrontends';

/**
 * Follows Polyfea's resources in every cluster, for the catalog, the routes, the controller and the server.
 *
 * @public
 */
export class MicrofrontendIndexService {
  /** When the feature is off, nothing is watched and there are no clusters. */
  readonly isEnabled: boolean;
  readonly #clusters = new Map<string, ClusterMicrofrontends>();
  readonly #listeners: Listeners<{ cluster: string }>;
  readonly #changed = new Set<string>();
  #services?: MirroredKind<Workload>;

  /** Without a graph, it watches Services itself, and no other kind of workload. */
  constructor(
    private readonly mirror: MirrorService,
    private readonly config: CapstanConfig,
    logger: LoggerService,
    private readonly graph?: GraphService,
  ) {
    this.isEnabled = config.microfrontends.enabled;
    this.#listeners = new Listeners(message =>
      logger.error(`A listener for microfrontends failed. ${message}`),
    );
    if (!this.isEnabled) return;
    mirror.onSourcesChange(() => this.#followClusters());
    this.#followClusters();
    const classCrd = kindId(polyfeaKinds(config.workloads).classes);
    mirror.crds().subscribe(({ cluster, after }) => {
      if (after?.name === classCrd) this.#clusters.get(cluster)?.noteClassCrd();
    });
  }

  /** In the order of their environments. */
  clusters(): MicrofrontendCluster[] {
    const order = byEnvironment(this.config.workloads);
    return [...this.#clusters.values()].sort((a, b) => order(a.name, b.name));
  }

  cluster(name: string): MicrofrontendCluster | undefined {
    return this.#clusters.get(name);
  }

  /** Calls the listener, once for a burst, when a cluster's registry or sources may have changed, or it has gone. */
  onChange(listener: (change: { cluster: string }) => void): () => void {
    return this.#listeners.add(listener);
  }

  #announce(cluster: string): void {
    if (this.#changed.size === 0) {
      setImmediate(() => {
        const names = [...this.#changed];
        this.#changed.clear();
        for (const name of names) this.#listeners.emit({ cluster: name });
      });
    }
    this.#changed.add(cluster);
  }

  /** Uses the graph's watch of Services. If there is none, starts one when it is first needed. */
  #watchServices(): MirroredKind<Workload> {
    if (this.#services) return this.#services;
    const isService = (it: KindSpec) => kindId(it) === 'services';
    const services =
      this.graph?.workloadKinds().find(it => isService(it.spec)) ??
      this.mirror.watch(workloadKinds(this.config.workloads).find(isService)!);
    this.#services = services;
    services.subscribe(change =>
      this.#clusters.get(change.cluster)?.noteService(change),
    );
    return services;
  }

  #followClusters(): void {
    const supplied = this.mirror.clusters();
    for (const [name, cluster] of this.#clusters) {
      if (supplied.some(it => it.name === name)) continue;
      this.#clusters.delete(name);
      cluster.stop();
      this.#announce(name);
    }
    for (const cluster of supplied) {
      const { name } = cluster;
      const known = this.#clusters.get(name);
      if (known) {
        known.noteSources();
        continue;
      }
      const added = new ClusterMicrofrontends({
        cluster,
        mirror: this.mirror,
        kinds: polyfeaKinds(this.config.workloads),
        services: () => this.#watchServices(),
        onChange: () => this.#announce(name),
      });
      this.#clusters.set(name, added);
      this.#announce(name);
    }
  }
}

/**
 * The microfrontends that this backend process sees, shared by all its plugins.
 *
 * @public
 */
export const microfrontendIndexServiceRef = rootServiceRef(
  'capstan.microfrontends',
  {
    deps: {
      config: coreServices.rootConfig,
      graph: graphServiceRef,
      logger: coreServices.rootLogger,
      mirror: mirrorServiceRef,
    },
    factory: ({ config, graph, logger, mirror }) =>
      new MicrofrontendIndexService(
        mirror,
        readCapstanConfig(config),
        logger,
        graph,
      ),
  },
);
