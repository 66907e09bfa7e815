import { isFields, valueAt, type Fields } from '@capstan-gitops/core';
import { isDeepStrictEqual } from 'node:util';

/** Without a value, the key is removed. */
export interface Change {
  path: string[];
  value?: unknown;
}

/** The deepest keys that differ. A list changes as a whole. */
export function changesBetween(before: Fields, after: Fields): Change[] {
  const keys = new Set([...Object.keys(before), ...Object.keys(after)]);
  return [...keys].flatMap(key => {
    const [old, value] = [valueAt(before, key), valueAt(after, key)];
    if (!isFields(old) || !isFields(value))
      return isDeepStrictEqual(old, value) ? [] : [{ path: [key], value }];
    return changesBetween(old, value).map(inner => ({
      ...inner,
      path: [key, ...inner.path],
    }));
  });
}

/** The JSON merge patch from one object to the other. */
export function mergePatch(before: Fields, after: Fields): Fields {
  const keys = new Set(changesBetween(before, after).map(it => it.path[0]));
  const patchOf = (key: string) => {
    const [old, value] = [valueAt(before, key), valueAt(after, key)];
    return isFields(old) && isFields(value) ? mergePatch(old, value) : value;
  };
  return Object.fromEntries([...keys].map(key => [key, patchOf(key) ?? null]));
}
