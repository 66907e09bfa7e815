/** A value that React follows with `useSyncExternalStore`. */
export class Store<T> {
  private readonly listeners = new Set<() => void>();

  constructor(protected snapshot: T) {}

  readonly getSnapshot = () => this.snapshot;

  readonly subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };

  protected publish(snapshot: T) {
    this.snapshot = snapshot;
    for (const listener of this.listeners) listener();
  }
}
