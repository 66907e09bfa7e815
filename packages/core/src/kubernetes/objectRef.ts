import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';

/**
 * A map key that is unique to an object in the fleet.
 *
 * @public
 */
export function objectKey(ref: ObjectRef): string {
  // Only a cluster's name can hold a slash, so the parts cannot be confused.
  // A template would keep its pieces, and take four times the memory.
  return [ref.cluster, ref.namespace, ref.kind, ref.name].join('/');
}

/**
 * Names an object in a message: `Deployment shop/cart in production`.
 *
 * @public
 */
export function describeObject(ref: ObjectRef): string {
  const path = ref.namespace ? `${ref.namespace}/${ref.name}` : ref.name;
  return `${ref.kind} ${path} in ${ref.cluster}`;
}

/**
 * Orders text the same way in every locale.
 *
 * @public
 */
export function compareText(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}
