import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import { stringifyError } from '@backstage/errors';
import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  describeObject,
  objectKey,
  withAssignedName,
  type KubeObject,
  type NameRequest,
} from '@capstan-gitops/core';
import type { MirroredKind } from '../mirror/types';
import type { EntitySource } from './entitySources';

/** Lets the objects of one `kubectl apply` share a plan. */
const GATHER_MS = 250;

/** @public */
export interface KindEntitySourceOptions<T extends KubeObject> {
  /** See {@link EntitySource.id}. */
  id: string;
  kind: MirroredKind<T>;
  /**
   * The entity that an object asks for. Without `spec.owner`, it gets its
   * Namespace's owner. If this throws, the object keeps its last entity.
   */
  entityOf(found: T, object: ObjectRef): Entity;
}

/**
 * A source with one entity for each object of a kind, or for the objects of one
 * team that ask for the same name. It follows the outage, removal and naming rules.
 *
 * @public
 */
export function createKindEntitySource<T extends KubeObject>(
  options: KindEntitySourceOptions<T>,
): EntitySource {
  return {
    id: options.id,
    async start(context) {
      const names = context.watchNames();
      const refByKey = new Map<string, string>();
      let entities = new Map<string, Entity>();
      let isDue = true;

      const stored = await context.openMap<NameRequest>('objects');
      const store = context.lastKnown(stored, {
        objectOf: ({ object }) => object,
        dependentsOf(_value, _cluster, key) {
          const entityRef = refByKey.get(key);
          return entityRef ? [{ entityRef, role: 'resource' }] : [];
        },
        onChange() {
          isDue = true;
          context.requestPlan(GATHER_MS);
        },
      });
      context.follow(store, {
        kinds: [options.kind],
        waitsFor: cluster => context.components.isListing(cluster),
        read(found, object) {
          try {
            const entity = options.entityOf(found, object);
            // Throws now, for this object alone, if there is no kind or name.
            stringifyEntityRef(entity);
            return { object, createdAt: found.createdAt, entity };
          } catch (error) {
            context.logger.warn(
              `No entity could be made of ${describeObject(object)}: ${stringifyError(error)}`,
            );
            return undefined;
          }
        },
      });

      return {
        async plan(touch) {
          if ((await names.changedRefs()).length > 0) isDue = true;
          if (!isDue) return;
          isDue = false;
          const assigned = await names
            .assign([...store.values.values()])
            .catch(error => {
              isDue = true;
              throw error;
            });
          const previous = entities;
          entities = new Map();
          refByKey.clear();
          for (const name of assigned) {
            refByKey.set(objectKey(name.request.object), name.entityRef);
            if (!entities.has(name.entityRef))
              entities.set(name.entityRef, withAssignedName(name));
          }
          for (const ref of [...previous.keys(), ...entities.keys()])
            touch(ref);
        },
        get(entityRef) {
          const entity = entities.get(entityRef);
          return entity && { entity, isFallback: true };
        },
      };
    },
  };
}
