import type { KubeObject } from './kinds';

// Cluster content is untrusted, and a CRD's schema may allow anything. These
// readers never throw: a field of the wrong type reads as absent.

export type Fields = Record<string, unknown>;

export type StringMap = Record<string, string>;

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function valueAt(root: unknown, ...path: string[]): unknown {
  let value = root;
  for (const key of path) {
    if (!isFields(value) || !Object.hasOwn(value, key)) return undefined;
    value = value[key];
  }
  return value;
}

/** An empty string reads as absent, as it does to Kubernetes. */
export function stringAt(root: unknown, ...path: string[]): string | undefined {
  const value = valueAt(root, ...path);
  return typeof value === 'string' && value !== '' ? value : undefined;
}

export function numberAt(root: unknown, ...path: string[]): number | undefined {
  const value = valueAt(root, ...path);
  return typeof value === 'number' && Number.isFinite(value)
    ? value
    : undefined;
}

export function listAt(root: unknown, ...path: string[]): unknown[] {
  const value = valueAt(root, ...path);
  return Array.isArray(value) ? value : [];
}

export function stringsAt(root: unknown, ...path: string[]): string[] {
  return listAt(root, ...path).filter(item => typeof item === 'string');
}

export function stringMapAt(root: unknown, ...path: string[]): StringMap {
  const value = valueAt(root, ...path);
  if (!isFields(value)) return {};
  return mapValues(value, it => (typeof it === 'string' ? it : undefined));
}

export const generationOf = (raw: unknown) =>
  numberAt(raw, 'metadata', 'generation') ?? 0;

export const labelAt = (raw: unknown, key: string) =>
  stringAt(raw, 'metadata', 'labels', key);

export const annotationAt = (raw: unknown, key: string) =>
  stringAt(raw, 'metadata', 'annotations', key);

/** The first of an object's `status.conditions` with this type and, if one is given, this status. */
export function findCondition(raw: unknown, type: string, status?: string) {
  return listAt(raw, 'status', 'conditions').find(
    it =>
      stringAt(it, 'type') === type &&
      (!status || stringAt(it, 'status') === status),
  );
}

/** An object's API group, which is empty for the core group. */
export const groupOf = (raw: unknown) =>
  (stringAt(raw, 'apiVersion') ?? '').replace(/\/?[^/]*$/, '');

/**
 * For a kind with many objects, spread it after another field. If it comes
 * first, V8 can make a hidden class for each object.
 */
export function identityOf(raw: unknown): KubeObject {
  return {
    namespace: stringAt(raw, 'metadata', 'namespace') ?? '',
    name: stringAt(raw, 'metadata', 'name') ?? '',
    uid: stringAt(raw, 'metadata', 'uid') ?? '',
    createdAt: stringAt(raw, 'metadata', 'creationTimestamp') ?? '',
  };
}

/** The distinct images of a pod template's main containers. */
export function imagesOf(podTemplate: unknown): string[] {
  const images = listAt(podTemplate, 'spec', 'containers').flatMap(
    container => stringAt(container, 'image') ?? [],
  );
  return [...new Set(images)];
}

/** A copy without the keys whose value is `undefined`. */
export function withoutUndefined<T extends object>(object: T): T {
  const entries = Object.entries(object);
  return Object.fromEntries(entries.filter(([, it]) => it !== undefined)) as T;
}

/** Gives `undefined` if the text is not JSON. */
export function tryParseJson(text = ''): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Such as `spec.rules[0].name`. */
export function keyPath(path: readonly PropertyKey[]): string {
  return path
    .map(it => (typeof it === 'number' ? `[${it}]` : `.${String(it)}`))
    .join('')
    .replace(/^\./, '');
}

/** A copy with each value changed. A key whose new value is `undefined` is left out. */
export function mapValues<T, R>(
  fields: Record<string, T>,
  change: (value: T, key: string) => R | undefined,
): Record<string, R> {
  return Object.fromEntries(
    Object.entries(fields)
      .map(([key, value]) => [key, change(value, key)])
      .filter(([, value]) => value !== undefined),
  );
}

/** A deep copy in which each value that is neither a map nor a list is changed. */
export function mapLeaves(root: Fields, change: (leaf: unknown) => unknown) {
  const visit = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(visit);
    return isFields(value) ? mapValues(value, visit) : change(value);
  };
  return mapValues(root, visit);
}

/** A copy of an object, with these keys of its `metadata` replaced. */
export function withMetadata(object: Fields, changes: Fields): Fields {
  const metadata = isFields(object.metadata) ? object.metadata : {};
  return { ...object, metadata: { ...metadata, ...changes } };
}

/** A copy of an object, with these annotations added or replaced. */
export function withAnnotations(object: Fields, added: Fields): Fields {
  const own = stringMapAt(object, 'metadata', 'annotations');
  return withMetadata(object, { annotations: { ...own, ...added } });
}

/** Sets a key, even `__proto__`, which an assignment would take for the prototype. */
export function setOwn(map: Fields, key: string, value: unknown): void {
  if (key !== '__proto__') map[key] = value;
  else
    Object.defineProperty(map, key, {
      value,
      enumerable: true,
      writable: true,
      configurable: true,
    });
}

/** The field managers that have written to an object. */
export const managersOf = (raw: unknown) =>
  listAt(raw, 'metadata', 'managedFields').map(it => stringAt(it, 'manager'));
