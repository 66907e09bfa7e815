import {
  isKind,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  GraphService,
  LastKnownStore,
  MirroredKind,
  StoredMap,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  concernsCatalog,
  objectKey,
  type ComponentIndex,
  type Declaration,
  type Declared,
  type WorkloadSettings,
} from '@capstan-gitops/core';
import type { BaseContext } from '../sources/SourceScope';
import { Arrivals } from './Arrivals';

/** How long the first workloads wait for what delivers them, which may be in a cluster that hangs. */
const DELIVERIES_MS = 10_000;

/** A row of `capstan_objects`. */
export interface StoredObject {
  object: ObjectRef;
  declaration: Declaration;
}

export interface FollowWorkloadsOptions {
  context: Pick<BaseContext, 'follow' | 'lastKnown'>;
  graph: GraphService;
  /** The index to feed. */
  index: ComponentIndex;
  /** Namespaces and workloads. */
  kinds: MirroredKind<Declared>[];
  settings: WorkloadSettings;
  stored: StoredMap<StoredObject>;
  /** Until then, objects come in whole lists. */
  isPastFirstLists(): boolean;
  onChange(): void;
}

export interface WorkloadFollower {
  isListing(cluster: string): boolean;
  stop(): void;
}

const hasAnnotations = ({ annotations }: Declaration) =>
  Object.keys(annotations).length > 0;

/** Feeds the index from the mirror where that is current, and from the stored objects everywhere else. */
export function followWorkloads(
  options: FollowWorkloadsOptions,
): WorkloadFollower {
  const { context, graph, index, kinds, settings } = options;
  const namespaces = kinds.find(({ spec }) => spec.kind === 'Namespace');

  const startedAt = performance.now();
  const arrivals = new Arrivals();
  const store: LastKnownStore<StoredObject> = context.lastKnown(
    options.stored,
    {
      objectOf: ({ object }) => object,
      createdAtOf: ({ declaration }) => declaration.createdAt,
      dependentsOf({ object }) {
        const entityRef = index.entityRefOf(object);
        return entityRef ? [{ entityRef, role: 'workload' }] : [];
      },
      isNeeded,
      onChange({ before, after }) {
        index.set((after ?? before)!.object, after?.declaration);
        options.onChange();
      },
    },
  );

  /** A Namespace is removed last, or the workloads that are kept would change owner. */
  function isNeeded(namespace: ObjectRef): boolean {
    if (!isKind(namespace, 'Namespace')) return false;
    const { cluster, name } = namespace;
    const isDeleted = !namespaces?.has(cluster, '', name);
    for (const { object } of index.namespaceOf(namespace)?.workloads() ?? []) {
      const key = objectKey(object);
      if (isDeleted ? store.values.has(key) : store.isMissing(key)) return true;
    }
    return false;
  }

  function withDelivery({ declaration }: Declared, object: ObjectRef) {
    const lastKnown = () => store.values.get(objectKey(object))?.declaration;
    return graph.withDelivery(object, declaration, lastKnown);
  }

  function read(found: Declared, object: ObjectRef, stored?: StoredObject) {
    const isNewlyAdopted =
      !stored &&
      options.isPastFirstLists() &&
      graph.components.readingOf(object)?.mayFollow;
    if (
      isNewlyAdopted &&
      arrivals.holds(object, graph.components.entityRefOf(object))
    )
      return undefined;
    const declaration = withDelivery(found, object);
    const own = declaration.createdAt;
    const createdAt = store.firstCreatedAt(objectKey(object), own);
    return {
      object,
      declaration:
        createdAt === own ? declaration : { ...declaration, createdAt },
    };
  }

  for (const { object, declaration } of store.values.values())
    index.set(object, declaration);
  const follower = context.follow(store, {
    kinds,
    filter: (found, object) =>
      concernsCatalog(found.declaration, settings) ||
      concernsCatalog(withDelivery(found, object), settings),
    read,
    waitsFor: cluster =>
      performance.now() - startedAt < DELIVERIES_MS &&
      graph.awaitsDeliveries(cluster),
    // Tools often create a Namespace bare, and annotate it a moment later.
    isComplete: (found, { object, declaration }) =>
      !isKind(object, 'Namespace') ||
      hasAnnotations(found.declaration) ||
      !hasAnnotations(declaration),
  });
  arrivals.onRelease(object => follower.refresh(object));
  const unsubscribe = graph.onChange(({ redelivered }) => {
    for (const object of redelivered) follower.refresh(object);
  });
  return {
    isListing: cluster => follower.isListing(cluster),
    stop() {
      unsubscribe();
      arrivals.stop();
    },
  };
}
