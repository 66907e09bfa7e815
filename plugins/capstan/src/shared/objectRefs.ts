import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';

/** A key that is unique to an object across all clusters. */
export function refKey(ref: ObjectRef): string {
  const { cluster, namespace, kind, group, name } = ref;
  return JSON.stringify([cluster, namespace, kind, group, name]);
}

/** "Service", or "Service.serving.knative.dev" where two kinds have one name. */
export function kindLabel({ kind, group }: ObjectRef): string {
  return group ? `${kind}.${group}` : kind;
}

/** "shop/cart", or only the name of an object without a namespace. */
export function idOf(object: { namespace: string; name: string }): string {
  return object.namespace ? `${object.namespace}/${object.name}` : object.name;
}
