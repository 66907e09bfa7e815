import type { Entity } from '@backstage/catalog-model';
import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  CapstanConfig,
  MicrofrontendFleetService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  MicrofrontendEntities,
  registrationsOf,
  type Registry,
} from '@capstan-gitops/core/microfrontends';
import type { Fleet } from '../../workloads/Fleet';
import type { ModuleChecks } from '../server/ModuleChecks';
import { attachments } from './attachments';
import { ClusterView, type EntityOf } from './ClusterView';
import type { Records } from './Records';

export interface ViewsParts {
  config: CapstanConfig;
  fleet: Fleet;
  microfrontends: MicrofrontendFleetService;
}

export interface FleetView {
  clusters: ClusterView[];
  /** Whether the catalog has caught up. It sends no word when it does. */
  isSettled(): boolean;
}

/** Joins each cluster's registry with the entities that its objects are attached to. */
export class Views {
  #placed?: {
    registries: Registry[];
    objects: ObjectRef[];
    entities: MicrofrontendEntities;
  };

  constructor(
    private readonly parts: ViewsParts,
    private readonly records: Records,
    private readonly checks: ModuleChecks,
  ) {}

  /** To be called when the workloads' claims have changed. */
  forget(): void {
    this.#placed = undefined;
  }

  async read(fresh?: Entity): Promise<FleetView> {
    const { config, fleet, microfrontends } = this.parts;
    const records = await this.records.read(fresh);
    const clusters = microfrontends.clusters().map(cluster => ({
      name: cluster.name,
      registry: cluster.registry(),
      sources: cluster.sources(),
    }));
    const { entities, objects } = this.#place(clusters);
    const isUnread = clusters
      .flatMap(({ sources }) => sources)
      .some(source => !source.listed && source.state !== 'not-installed');
    const { entityOf, isRecorded } = attachments({
      byRule: object => entities.entityRefOf(object),
      records,
      isBlind: isUnread || fleet.isBlind() || !config.workloads.enabled,
      settings: config.workloads,
    });
    const entityIn =
      (cluster: string): EntityOf =>
      (kind, id) => {
        const [name, namespace = ''] = id.split('/').reverse();
        return entityOf({ cluster, namespace, kind, name });
      };
    return {
      clusters: clusters.map(
        ({ name, registry, sources }) =>
          new ClusterView(name, registry, sources, entityIn(name), this.checks),
      ),
      isSettled: () => objects.every(isRecorded),
    };
  }

  #place(clusters: { name: string; registry: Registry }[]) {
    const registries = clusters.map(({ registry }) => registry);
    const held = this.#placed?.registries;
    if (
      this.#placed &&
      held?.length === registries.length &&
      held.every((registry, index) => registry === registries[index])
    )
      return this.#placed;
    const { config, fleet } = this.parts;
    const known = clusters.flatMap(it => registrationsOf(it.name, it.registry));
    this.#placed = {
      registries,
      objects: known.map(({ object }) => object),
      entities: new MicrofrontendEntities(known, fleet.index, config),
    };
    return this.#placed;
  }
}
