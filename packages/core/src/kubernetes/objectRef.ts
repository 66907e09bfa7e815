import {
  isKind,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';

/** The kind as `kubectl` takes it: `Service`, or `Service.serving.knative.dev`. */
export function qualifiedKind({
  kind,
  group,
}: Pick<ObjectRef, 'kind' | 'group'>): string {
  return group === undefined ? kind : `${kind}.${group}`;
}

/** A map key that is unique to an object across all clusters. */
export function objectKey(ref: ObjectRef): string {
  // Only a cluster's name can hold a slash, so the parts cannot be confused.
  // A template would keep its pieces, and take four times the memory.
  return [ref.cluster, ref.namespace, qualifiedKind(ref), ref.name].join('/');
}

/** The ref alone, of something that has more fields. */
export function refOf(object: Required<ObjectRef>): Required<ObjectRef> {
  const { cluster, group, kind, namespace, name } = object;
  return { cluster, group, kind, namespace, name };
}

/** The Namespace that an object is in, or that it is. */
export function namespaceRefOf(object: ObjectRef): ObjectRef {
  const name = isKind(object, 'Namespace') ? object.name : object.namespace;
  return { cluster: object.cluster, namespace: '', kind: 'Namespace', name };
}

/** A map key that the objects of one namespace share with that Namespace. */
export function namespaceKey(object: ObjectRef): string {
  return [object.cluster, namespaceRefOf(object).name].join('/');
}

/** Tells the objects of one namespace apart. */
export const keyInNamespace = (object: ObjectRef) =>
  `${qualifiedKind(object)}/${object.name}`;

/** `namespace/name`, or the name alone for a cluster-scoped object. */
export const pathOf = (object: { namespace: string; name: string }) =>
  object.namespace ? `${object.namespace}/${object.name}` : object.name;

/** Names an object in a message: `Deployment shop/cart in production`. */
export function describeObject(ref: ObjectRef): string {
  return `${qualifiedKind(ref)} ${pathOf(ref)} in ${ref.cluster}`;
}

/** Orders text the same way in every locale. */
export function compareText(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}

/** A comparator by the first key that differs. Keys ascend, and `false` is before `true`. */
export function byKeys<T>(keysOf: (item: T) => (string | number | boolean)[]) {
  return (a: T, b: T): number => {
    const [first, second] = [keysOf(a), keysOf(b)];
    const at = first.findIndex((key, index) => key !== second[index]);
    if (at < 0) return 0;
    return first[at] < second[at] ? -1 : 1;
  };
}
