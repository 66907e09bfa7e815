import {
  isKind,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  KindFollower,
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

/** A row of `capstan_objects`. */
export interface StoredObject {
  object: ObjectRef;
  declaration: Declaration;
}

export interface FollowWorkloadsOptions {
  context: Pick<BaseContext, 'follow' | 'lastKnown'>;
  /** The index to feed. */
  index: ComponentIndex;
  /** Namespaces and workloads. */
  kinds: MirroredKind<Declared>[];
  settings: WorkloadSettings;
  stored: StoredMap<StoredObject>;
  onChange(): void;
}

const hasAnnotations = ({ annotations }: Declaration) =>
  Object.keys(annotations).length > 0;

/** Feeds the index from the mirror where that is current, and from the stored objects everywhere else. */
export function followWorkloads(
  options: FollowWorkloadsOptions,
): KindFollower<Declared, StoredObject> {
  const { context, index, kinds, settings } = options;
  const namespaces = kinds.find(({ spec }) => spec.kind === 'Namespace');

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

  function read({ declaration }: Declared, object: ObjectRef) {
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
  return context.follow(store, {
    kinds,
    filter: ({ declaration }) => concernsCatalog(declaration, settings),
    read,
    // Tools often create a Namespace bare, and annotate it a moment later.
    isComplete: (found, { object, declaration }) =>
      !isKind(object, 'Namespace') ||
      hasAnnotations(found.declaration) ||
      !hasAnnotations(declaration),
  });
}
