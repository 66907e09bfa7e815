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
