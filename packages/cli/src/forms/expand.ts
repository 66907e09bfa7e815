import {
  annotationAt,
  isFields,
  mapLeaves,
  stringAt,
  withAnnotations,
  withMetadata,
  type Fields,
} from '@capstan-gitops/core';
import {
  reviewResource,
  targetOf,
  type Child,
  type Target,
  type Violation,
} from '@capstan-gitops/core/forms';
import { CliError } from '../errors';
import { nameOf, placeOf, type Manifest } from '../manifests';
import { MAX_OUTPUT_BYTES } from '../sources/programs';
import type { Stamping } from '../stamp/prepareStamping';

export interface Expansion {
  resource: Manifest;
  /** Absent for a cluster-scoped resource. */
  namespace?: string;
  violations: Violation[];
  /** Each child has the resource's file and line. */
  children: Manifest[];
}

interface ExpansionSettings {
  /** The destination's namespace. */
  namespace: string;
  annotationPrefix: string;
  stamp: Stamping;
  childrenOnly?: boolean;
}

// Core reads JSON's numbers, as the controller gets them; a manifest has bigints.
const toJson = (leaf: unknown) =>
  typeof leaf === 'bigint' ? Number(leaf) : leaf;
const fromJson = (leaf: unknown) =>
  typeof leaf === 'number' && Number.isSafeInteger(leaf) ? BigInt(leaf) : leaf;

const namespaceOf = (object: Fields) =>
  stringAt(object, 'metadata', 'namespace');

/** Gives a resource the component that a workload in its place would get, for its children to inherit. */
function withComponent(
  resource: Manifest,
  { stamp, annotationPrefix }: ExpansionSettings,
): Fields {
  const { object } = resource;
  const metadata = isFields(object.metadata) ? object.metadata : {};
  const workload = { apiVersion: 'apps/v1', kind: 'Deployment', metadata };
  const [stamped] = stamp([{ ...resource, object: workload }]).manifests;
  const key = `${annotationPrefix}/component`;
  const component = annotationAt(stamped.object, key);
  return component ? withAnnotations(object, { [key]: component }) : object;
}

function expandOne(
  resource: Manifest,
  target: Target,
  settings: ExpansionSettings,
): Expansion {
  const { namespace: destination, annotationPrefix } = settings;
  const own = namespaceOf(resource.object);
  const namespace = target.namespaced ? (own ?? destination) : undefined;
  // With no clock and no instances, a condition that needs them is a violation.
  const { violations, children } = reviewResource(
    target,
    mapLeaves(
      withMetadata(withComponent(resource, settings), { namespace }),
      toJson,
    ),
    { annotationPrefix },
  );
  // The children of a resource that names no namespace go wherever it is applied.
  const placed = ({ object, hasFixedNamespace }: Child) =>
    !own && !hasFixedNamespace && namespaceOf(object) === namespace
      ? withMetadata(object, { namespace: undefined })
      : object;
  return {
    resource,
    namespace,
    violations,
    children: children.map(child => ({
      ...resource,
      object: mapLeaves(placed(child), fromJson),
    })),
  };
}

/** Argo CD would keep only the last of two objects with one identity. */
function requireDistinct(
  manifests: Manifest[],
  expansions: Expansion[],
  destination: string,
): void {
  const identityOf = ({ object }: Manifest) =>
    JSON.stringify([
      stringAt(object, 'apiVersion')?.replace(/[^/]*$/, ''),
      object.kind,
      namespaceOf(object) ?? destination,
      stringAt(object, 'metadata', 'name'),
    ]);
  const taken = new Map(
    manifests.map(it => [identityOf(it), `is in ${placeOf(it)}`]),
  );
  for (const { resource, children } of expansions) {
    const parent = nameOf(resource.object);
    for (const child of children) {
      const other = taken.get(identityOf(child));
      if (other)
        throw new CliError(
          `${placeOf(resource)}: ${parent} has the child ${nameOf(child.object)}, which also ${other}`,
        );
      taken.set(
        identityOf(child),
        `comes from ${parent} in ${placeOf(resource)}`,
      );
    }
  }
}

/** Puts each resource's children after it. A resource with an error gets none. */
export function expand(
  manifests: Manifest[],
  targets: Target[],
  settings: ExpansionSettings,
): { manifests: Manifest[]; expansions: Expansion[] } {
  const expansions: Expansion[] = [];
  let size = 0;
  const expanded = manifests.flatMap(manifest => {
    const target = targetOf(targets, manifest.object);
    if (!target) return [manifest];
    const expansion = expandOne(manifest, target, settings);
    const { children } = expansion;
    size += JSON.stringify(children, (_, leaf) => toJson(leaf)).length;
    if (size > MAX_OUTPUT_BYTES)
      throw new CliError(
        `${placeOf(manifest)}: the children of ${nameOf(manifest.object)} take the output past ${MAX_OUTPUT_BYTES / 1e6} MB`,
      );
    expansions.push(expansion);
    return settings.childrenOnly ? children : [manifest, ...children];
  });
  requireDistinct(manifests, expansions, settings.namespace);
  return { manifests: expanded, expansions };
}
