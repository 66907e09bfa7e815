import {
  isFields,
  stringMapAt,
  valueAt,
  withMetadata,
  type Fields,
  type StringMap,
} from '@capstan-gitops/core';

export function fieldsAt(object: unknown, ...path: string[]): Fields {
  const value = valueAt(object, ...path);
  return isFields(value) ? value : {};
}

/** Adds labels, which replace those with the same keys. */
export const withLabels = (object: Fields, more: StringMap) =>
  withMetadata(object, {
    labels: { ...stringMapAt(object, 'metadata', 'labels'), ...more },
  });
