/** Values by namespace and name. It keeps no empty namespace. */
export class NamespacedMap<V> {
  size = 0;
  private readonly byNamespace = new Map<
    string,
    { namespace: string; values: Map<string, V> }
  >();

  get(namespace: string, name: string): V | undefined {
    return this.byNamespace.get(namespace)?.values.get(name);
  }

  /** Setting `undefined` deletes the entry. */
  set(namespace: string, name: string, value: V | undefined): void {
    let group = this.byNamespace.get(namespace);
    if (!group) {
      group = { namespace, values: new Map() };
      this.byNamespace.set(namespace, group);
    }
    const { values } = group;
    this.size -= values.size;
    if (value === undefined) values.delete(name);
    else values.set(name, value);
    this.size += values.size;
    if (values.size === 0) this.byNamespace.delete(namespace);
  }

  /** The map's own copy of a namespace's name, for callers to share. */
  intern(namespace: string): string {
    return this.byNamespace.get(namespace)?.namespace ?? namespace;
  }

  namespaces(): Iterable<string> {
    return this.byNamespace.keys();
  }

  names(namespace: string): Iterable<string> {
    return this.byNamespace.get(namespace)?.values.keys() ?? [];
  }

  *keys(): Iterable<[namespace: string, name: string]> {
    for (const [namespace, { values }] of this.byNamespace) {
      for (const name of values.keys()) yield [namespace, name];
    }
  }
}
