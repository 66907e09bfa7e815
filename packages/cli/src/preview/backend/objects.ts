import {
  isFields,
  stringMapAt,
  valueAt,
  type Fields,
  type StringMap,
} from '@capstan-gitops/core';

export function fieldsAt(object: unknown, ...path: string[]): Fields {
  const value = valueAt(object, ...path);
  return isFields(value) ? value : {};
}

export const withMetadata = (object: Fields, metadata: Fields): Fields => ({
  ...object,
  metadata: { ...fieldsAt(object, 'metadata'), ...metadata },
});

/** Adds labels or annotations, which replace those with the same keys. */
export const withMore = (
  object: Fields,
  field: 'labels' | 'annotations',
  more: StringMap,
) =>
  withMetadata(object, {
    [field]: { ...stringMapAt(object, 'metadata', field), ...more },
  });
