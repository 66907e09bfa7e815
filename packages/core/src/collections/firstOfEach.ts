/** The first item with each key, in order. */
export const firstOfEach = <T>(items: T[], keyOf: (item: T) => unknown): T[] =>
  Array.from(Map.groupBy(items, keyOf).values(), ([first]) => first);
