export const MAX_KATALOG_BYTES = 512 * 1024;

export const LIMITS = {
  /** In one file. */
  targets: 100,
  problems: 50,
  /** In one target. */
  fields: 200,
  rules: 500,
  /** At all levels of a form that is made from a schema. */
  schemaFields: 5_000,
  /** Conditions in one `when` or `or`, and entries of one kind of child. */
  list: 100,
  /** Segments of a path, and levels of an input. */
  depth: 16,
  /** Characters in one input. */
  value: 65_536,
  pattern: 1_000,
  forEachItems: 100,
  /** For one resource. */
  children: 200,
} as const;
