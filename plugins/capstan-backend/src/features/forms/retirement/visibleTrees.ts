import {
  getCompoundEntityRef,
  stringifyEntityRef,
} from '@backstage/catalog-model';
import { NotAllowedError, NotFoundError } from '@backstage/errors';
import {
  ANNOTATION_INSTANCES,
  type InfrastructureTree,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { objectKey, recordedInstances } from '@capstan-gitops/core';
import {
  annotationField,
  hasAnnotation,
  readCatalog,
} from '../../../ownership/readCatalog';
import type { Caller } from '../access';
import type { FormServices } from '../services';
import type { Stored } from '../stores/ResourceStore';

/**
 * A resource's live trees, each with the entity that has it. The caller must be able to
 * see a tree on that entity's Infrastructure tab.
 */
export async function visibleTrees(
  services: FormServices,
  { credentials, ownershipRefs }: Caller,
  found: Stored,
  places: Required<ObjectRef>[],
): Promise<{ tree: InfrastructureTree; entityRef: string }[]> {
  const { access, infrastructure, instanceRights } = services;
  const live = new Set(
    places.filter(it => infrastructure.get(it)).map(objectKey),
  );
  if (live.size === 0) return [];
  const holders = await readCatalog(
    services,
    hasAnnotation(ANNOTATION_INSTANCES),
    [annotationField(ANNOTATION_INSTANCES)],
  );
  const owner = services.componentAnnotations.ownerOf(found.resource);
  const visible = [];
  for (const holder of holders) {
    for (const { object } of recordedInstances(holder)) {
      if (!live.delete(objectKey(object))) continue;
      const entity = await access
        .readableEntity(credentials, getCompoundEntityRef(holder))
        .catch(error => {
          if (
            error instanceof NotAllowedError ||
            error instanceof NotFoundError
          )
            return undefined;
          throw error;
        });
      if (!entity) continue;
      const tenancy = await services.tenantLookup.read();
      const teams = instanceRights.teamsOf(object, tenancy, { entity });
      const tree = infrastructure.tree(object);
      // Another team's namesake, as in another cluster, does not go with it.
      const isNamesake = owner !== undefined && !teams.readers.includes(owner);
      if (tree && !isNamesake && !instanceRights.refusal(teams, ownershipRefs))
        visible.push({ tree, entityRef: stringifyEntityRef(entity) });
    }
  }
  return visible;
}
