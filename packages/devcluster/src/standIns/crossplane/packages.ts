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

const condition = (type: string, reason: string, message?: string) => ({
  type,
  status: message ? 'False' : 'True',
  reason,
  message,
});

const NOT_CACHED =
  'cannot unpack package: package not in cache and pull policy is Never';

/** What Crossplane 2's package manager says of a package, and its revision unless it cannot be unpacked. */
export function packageRecords(made: CrossplanePackage) {
  const { kind, name, objects } = made;
  if (!objects) {
    const conditions = [
      condition('Installed', 'UnpackingPackage', NOT_CACHED),
      condition('Healthy', 'UnhealthyPackageRevision', NOT_CACHED),
    ];
    return { status: { conditions } };
  }
  const image = sourceOf(made);
  const currentRevision = `${name}-${image.slice(-64).slice(0, 12)}`;
  return {
    status: {
      conditions: [
        condition('Healthy', 'HealthyPackageRevision'),
        condition('Installed', 'ActivePackageRevision'),
      ],
      currentIdentifier: image,
      currentRevision,
    },
    revision: {
      apiVersion: 'pkg.crossplane.io/v1',
      kind: `${kind}Revision`,
      metadata: {
        name: currentRevision,
        labels: { 'pkg.crossplane.io/package': name },
      },
      spec: { desiredState: 'Active', image, revision: 1 },
      status: {
        conditions: ['RevisionHealthy', 'RuntimeHealthy'].map(type =>
          condition(type, 'HealthyPackageRevision'),
        ),
        objectRefs: objects.map(({ metadata }) => ({
          apiVersion: 'apiextensions.crossplane.io/v1alpha1',
          kind: 'ManagedResourceDefinition',
          name: metadata.name,
        })),
      },
    },
  };
}
