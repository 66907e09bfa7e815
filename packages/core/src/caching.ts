/** The value under a key. If there is none, it is made and stored. */
export function getOrCreate<K, V>(
  map: { get(key: K): V | undefined; set(key: K, value: V): unknown },
  key: K,
  make: () => NoInfer<V>,
): V {
  const value = map.get(key) ?? make();
  map.set(key, value);
  return value;
}

/** Whether two lists hold the very same objects, in the same order. */
export const sameItems = (a: unknown[], b: unknown[]) =>
  a.length === b.length && a.every((item, index) => item === b[index]);
