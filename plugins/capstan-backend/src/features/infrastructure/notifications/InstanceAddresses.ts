import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import {
  nodesOf,
  ANNOTATION_INSTANCES,
  type InfrastructureTree,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { objectKey, recordedInstances } from '@capstan-gitops/core';
import type { Address } from '../../../notifications/message';
import { CatalogCache } from '../../../ownership/CatalogCache';
import {
  annotationField,
  hasAnnotation,
  readCatalog,
  readEntities,
} from '../../../ownership/readCatalog';
import type { SharedServices } from '../../../services/SharedServices';
import { linkedInstances } from '../linkedInstances';

/** Finds whom to tell of an instance, and the entity whose tab shows it to them. */
export class InstanceAddresses {
  /** Entity refs, by the instance's key. */
  readonly #recorded = new CatalogCache<Map<string, string>>(it => it.size);

  constructor(private readonly services: SharedServices) {}

  /** Nothing while it has no entity, or no owner. */
  async of(tree: InfrastructureTree): Promise<Address | undefined> {
    const { services } = this;
    const key = objectKey(tree);
    const entities = await this.#entitiesOf(tree);
    if (entities.length === 0) return undefined;
    const tenancy = await services.tenantLookup.read();
    for (const entity of entities) {
      const { teams, environment = tree.cluster } =
        linkedInstances(services, tenancy, entity).find(
          it => it.isObserved && objectKey(it.object) === key,
        ) ?? {};
      const recipient = teams?.recipient;
      if (recipient)
        return {
          recipient,
          entityRef: stringifyEntityRef(entity),
          environment,
        };
    }
    return undefined;
  }

  /** Its own entity, or else those of the workloads that it has made. */
  async #entitiesOf(tree: InfrastructureTree): Promise<Entity[]> {
    const { graph } = this.services;
    const recorded = await this.#recorded.get(() => this.#load());
    const ofWorkloads = nodesOf(tree).map(node => {
      const workload = node.role === 'workload' && graph.refTo(node);
      return workload ? graph.components.entityRefOf(workload) : undefined;
    });
    const refs = [recorded.get(objectKey(tree)), ...ofWorkloads];
    const distinct = [...new Set(refs)].flatMap(it => it ?? []);
    return (await readEntities(this.services, distinct)).flatMap(
      it => it ?? [],
    );
  }

  async #load(): Promise<Map<string, string>> {
    const entities = await readCatalog(
      this.services,
      hasAnnotation(ANNOTATION_INSTANCES),
      [annotationField(ANNOTATION_INSTANCES)],
    );
    return new Map(
      entities.flatMap(entity =>
        recordedInstances(entity).map(it => [
          objectKey(it.object),
          stringifyEntityRef(entity),
        ]),
      ),
    );
  }
}
