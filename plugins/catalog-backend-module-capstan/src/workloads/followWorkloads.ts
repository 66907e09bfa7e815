import {
  isKind,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  ComposedObject,
  GraphService,
  InstanceLinks,
  LastKnownStore,
  MirroredKind,
  StoredMap,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  concernsCatalog,
  isOfWorkload,
  namedComponent,
  objectKey,
  type ComponentIndex,
  type Declaration,
  type Declared,
  type WorkloadSettings,
} from '@capstan-gitops/core';
import type { BaseContext } from '../sources/SourceScope';
import { Arrivals } from './Arrivals';

/** How long the first workloads wait for what delivers or makes them, which may be in a cluster that hangs. */
const DELIVERIES_MS = 10_000;
/** How often an object that waits for the rest of its instance is looked at. */
const RETRY_MS = 250;

/** A row of `capstan_objects`. */
export interface StoredObject {
  object: ObjectRef;
  declaration: Declaration;
}

export interface FollowWorkloadsOptions {
  context: Pick<BaseContext, 'follow' | 'lastKnown'>;
  graph: GraphService;
  instances: InstanceLinks;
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

type Found = Declared | ComposedObject;

const hasAnnotations = ({ annotations }: Declaration) =>
  Object.keys(annotations).length > 0;

/** Feeds the index from the mirror where that is current, and from the stored objects everywhere else. */
export function followWorkloads(
  options: FollowWorkloadsOptions,
): WorkloadFollower {
  const { context, graph, index, instances, kinds, settings } = options;
  const namespaces = kinds.find(({ spec }) => spec.kind === 'Namespace');

  const startedAt = performance.now();
  const arrivals = new Arrivals();
  const awaiting = new Map<string, ObjectRef>();
  let retry: NodeJS.Timeout | undefined;
  const store: LastKnownStore<StoredObject> = context.lastKnown(
    options.stored,
    {
      objectOf: ({ object }) => object,
      createdAtOf: ({ declaration }) => declaration.createdAt,
      dependentsOf({ object, declaration }) {
        const entityRef = index.entityRefOf(object);
        const role = isOfWorkload(declaration) ? 'workload' : 'resource';
        return entityRef ? [{ entityRef, role }] : [];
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
    for (const { object } of index.namespaceOf(namespace)?.objects() ?? []) {
      const key = objectKey(object);
      if (isDeleted ? store.values.has(key) : store.isMissing(key)) return true;
    }
    return false;
  }

  const lastKnown = (object: ObjectRef) =>
    store.values.get(objectKey(object))?.declaration;

  function declarationOf(found: Found, object: ObjectRef) {
    if ('declaration' in found)
      return graph.withDelivery(object, found.declaration, lastKnown);
    const instance = { object: { group: '', ...object }, found };
    return instances.declarationOf(instance, lastKnown);
  }

  function isWanted(found: Found, object: ObjectRef): boolean {
    if (!('declaration' in found)) return !found.instance?.claim;
    return (
      concernsCatalog(found.declaration, settings) ||
      concernsCatalog(declarationOf(found, object)!, settings)
    );
  }

  /** An instance's name for its entity, and that entity's kind, depend on what it is about to make. */
  function isDerived(object: ObjectRef, declaration: Declaration): boolean {
    if (isOfWorkload(declaration))
      return graph.components.readingOf(object)?.mayFollow ?? false;
    return !namedComponent(object, declaration, settings);
  }

  function read(found: Found, object: ObjectRef, stored?: StoredObject) {
    if (instances.isAwaiting(object)) {
      awaiting.set(objectKey(object), object);
      retry ??= setTimeout(readAwaiting, RETRY_MS);
      return undefined;
    }
    const declaration = declarationOf(found, object);
    if (!declaration) return undefined;
    const isNewlyAdopted =
      !stored && options.isPastFirstLists() && isDerived(object, declaration);
    if (
      isNewlyAdopted &&
      arrivals.holds(object, graph.components.entityRefOf(object))
    )
      return undefined;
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
  const follower = context.follow<Found, StoredObject>(store, {
    kinds,
    laterKinds: {
      has: ({ object, declaration }) =>
        !isOfWorkload(declaration) &&
        instances.isEnabled &&
        !graph.refTo({ group: '', ...object }),
      isGone: object => instances.isUndefined(object),
    },
    filter: isWanted,
    read,
    waitsFor: cluster =>
      performance.now() - startedAt < DELIVERIES_MS &&
      (graph.awaitsDeliveries(cluster) || instances.isListing(cluster)),
    // Tools often create a Namespace bare, and annotate it a moment later.
    isComplete: (found, { object, declaration }) =>
      !isKind(object, 'Namespace') ||
      ('declaration' in found && hasAnnotations(found.declaration)) ||
      !hasAnnotations(declaration),
  });
  function readAwaiting(): void {
    const objects = [...awaiting.values()];
    awaiting.clear();
    retry = undefined;
    for (const object of objects) follower.refresh(object);
  }

  const stopKinds = instances.onKind((change, kind, cluster) =>
    follower[change](kind, cluster),
  );
  arrivals.onRelease(object => follower.refresh(object));
  const unsubscribe = graph.onChange(({ redelivered }) => {
    for (const object of redelivered) follower.refresh(object);
  });
  return {
    isListing: cluster => follower.isListing(cluster),
    stop() {
      unsubscribe();
      stopKinds();
      clearTimeout(retry);
      arrivals.stop();
    },
  };
}
