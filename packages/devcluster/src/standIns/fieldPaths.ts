type Tree = Record<string, unknown>;

/** The keys of a path such as `spec.containers[0].image`. */
const keysOf = (path: string) => path.split(/[.[\]]+/).filter(Boolean);

export const valueAt = (root: unknown, path: string): unknown =>
  keysOf(path).reduce((value, key) => (value as Tree | undefined)?.[key], root);

/** Makes the maps on the way. */
export function setValueAt(root: object, path: string, value: unknown): void {
  const keys = keysOf(path);
  const parent = keys
    .slice(0, -1)
    .reduce((tree, key) => (tree[key] ??= {}) as Tree, root as Tree);
  parent[keys[keys.length - 1]] = value;
}
