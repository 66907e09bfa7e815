import type { Entity } from '@backstage/catalog-model';
import type {
  MicrofrontendIndexService,
  MicrofrontendServer,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { objectKey } from '@capstan-gitops/core';
import { ClusterView, type EntityOf } from './ClusterView';
import type { Records } from './Records';

/**
 * Joins each cluster's registry with the entities that its objects are attached to.
 * Only the catalog's writer knows whose a name is, so its record decides.
 */
export class Views {
  constructor(
    private readonly microfrontends: MicrofrontendIndexService,
    private readonly records: Records,
    private readonly server: MicrofrontendServer | undefined,
  ) {}

  async read(fresh?: Entity): Promise<ClusterView[]> {
    const records = await this.records.read(fresh);
    const recorded = new Map(
      [...records].flatMap(([ref, objects]) =>
        objects.map(object => [objectKey(object), ref] as const),
      ),
    );
    const entityIn =
      (cluster: string): EntityOf =>
      (kind, id) => {
        const [name, namespace = ''] = id.split('/').reverse();
        return recorded.get(objectKey({ cluster, namespace, kind, name }));
      };
    return this.microfrontends
      .clusters()
      .map(
        it =>
          new ClusterView(
            it.name,
            it.registry(),
            it.sources(),
            entityIn(it.name),
            this.server,
          ),
      );
  }
}
