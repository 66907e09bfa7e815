import type { Entity } from '@backstage/catalog-model';
import { isFields } from '@capstan-gitops/core';

/** The fields of the stock kinds from which the catalog makes relations. */
const REF_FIELDS = [
  'owner',
  'system',
  'domain',
  'subdomainOf',
  'subcomponentOf',
  'dependsOn',
  'dependencyOf',
  'providesApis',
  'consumesApis',
  'parent',
  'children',
  'members',
  'memberOf',
];
const MAX_REF_PART = 63;

/** Each value with its path as the catalog indexes it, which leaves out positions in lists. */
function* leavesOf(value: unknown, path: string): Iterable<[string, unknown]> {
  if (Array.isArray(value)) {
    for (const item of value) yield* leavesOf(item, path);
  } else if (isFields(value)) {
    for (const [key, inner] of Object.entries(value))
      yield* leavesOf(inner, path ? `${path}.${key}` : key);
  } else {
    yield [path, value];
  }
}

/** The first two keys say where the fault is. Deeper ones may be content. */
const shown = (path: string) =>
  path.split('.', 2).join('.').slice(0, 100).replaceAll('\0', '\\0');

/**
 * Why the catalog would fail to store an entity that passes its validation.
 * It only logs such a failure, and the entity never appears.
 */
export function storageFault(entity: Entity): string | undefined {
  const spellings = new Map<string, string>();
  for (const [path, value] of leavesOf(entity, '')) {
    if (`${path}${value}`.includes('\0'))
      return `${shown(path)} holds a NUL character`;
    const other = spellings.get(path.toLowerCase()) ?? path;
    if (other !== path)
      return `${shown(path)} is or has a key that differs from another only in letter case`;
    spellings.set(path.toLowerCase(), path);
  }
  const isTooLong = (ref: unknown) =>
    typeof ref === 'string' &&
    ref.split(/[:/]/).some(part => part.length > MAX_REF_PART);
  const field = REF_FIELDS.find(name =>
    [entity.spec?.[name]].flat().some(isTooLong),
  );
  return (
    field && `spec.${field} has a name of more than ${MAX_REF_PART} characters`
  );
}
