import { isFields, stringMapAt, type Fields } from './fields';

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
