import { createHash } from 'node:crypto';
import type { KubeObject } from '../../kubernetes/objects';

/** A package that is made up here, and is in no registry. */
export interface CrossplanePackage {
  kind: 'Provider' | 'Function' | 'Configuration';
  name: string;
  version: string;
  /** What it installs. Without them, it cannot be unpacked. */
  objects?: KubeObject[];
}

export const PATCH_AND_TRANSFORM: CrossplanePackage = {
  kind: 'Function',
  name: 'function-patch-and-transform',
  version: 'v0.10.8',
  objects: [],
};

/** It has a digest, as Crossplane would ask a registry what a tag stands for. */
export function sourceOf({ name, version }: CrossplanePackage): string {
  const digest = createHash('sha256').update(name).digest('hex');
  return `packages.invalid/${name}:${version}@sha256:${digest}`;
}

export const packageObject = (made: CrossplanePackage): KubeObject => ({
  apiVersion: 'pkg.crossplane.io/v1',
  kind: made.kind,
  metadata: { name: made.name },
  spec: { package: sourceOf(made), packagePullPolicy: 'Never' },
});
