/** A value that React follows with `useSyncExternalStore`. */
export class Store<T> {
  private readonly listeners = new Set<() => void>();
  protected snapshot: T;

  constructor(initial: T) {
    this.snapshot = initial;
  }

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
