import { stringAt, type Fields } from '@capstan-gitops/core';

export interface Origin {
  /** As the user would type it. For Helm, the template; for Kustomize, the kustomization. */
  file: string;
  /** Absent for generated objects. */
  line?: number;
}

/**
 * A Kubernetes object as JSON data. A whole number that fits 64 bits is always
 * a `bigint`, and any other a `number`: Kubernetes' int64 and float64.
 */
export interface Manifest extends Origin {
  object: Fields;
}

export function placeOf({ file, line }: Origin): string {
  return line === undefined ? file : `${file}:${line}`;
}

/** An object's name, or the prefix from which the server makes one. */
export const givenName = (object: Fields) =>
  stringAt(object, 'metadata', 'name') ??
  stringAt(object, 'metadata', 'generateName');

/** Such as `Deployment shop/cart`. */
export function nameOf(object: Fields): string {
  const namespace = stringAt(object, 'metadata', 'namespace');
  const name = givenName(object) ?? '(unnamed)';
  return `${object.kind} ${namespace ? `${namespace}/` : ''}${name}`;
}

/** Starts a message about an object: `cart.yaml:12: Deployment shop/cart`. */
export const describeManifest = (manifest: Manifest) =>
  `${placeOf(manifest)}: ${nameOf(manifest.object)}`;
