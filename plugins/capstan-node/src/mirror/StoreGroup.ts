import { identityOf } from '@capstan-gitops/core';
import { NamespacedMap } from './NamespacedMap';
import type { ObjectStore } from './ObjectStore';
import { inSlices } from './waiting';

export interface StoreGroupOptions {
  /** Whether an object is one of those that were asked for. */
  covers(namespace: string, name: string): boolean;
  onProjectionError(key: string, error: unknown): void;
}

/** What a store is to hold under one name. No slot means that it holds nothing. */
interface Write {
  store: ObjectStore;
  slot?: unknown;
}

/** Updates every store before it tells any listener, as listeners read across stores. */
function apply(namespace: string, name: string, writes: Write[]): void {
  const changes = writes
    .filter(({ store, slot }) => slot !== store.slots.get(namespace, name))
    .map(({ store, slot }) => ({
      store,
      slot,
      before: store.get(namespace, name),
      after: store.read(namespace, name, slot),
    }));

  // A new uid is another object, so the old one is first removed.
  const replaced = changes.filter(
    ({ before, after }) => before && after && before.uid !== after.uid,
  );
  for (const { store } of replaced) store.set(namespace, name, undefined);
  for (const change of replaced) {
    change.store.notify(change.before, undefined);
    change.before = undefined;
  }

  for (const { store, slot } of changes) store.set(namespace, name, slot);
  for (const { store, before, after } of changes) store.notify(before, after);
}

/** The stores that one list and watch feed: one for each projection of the kind. */
export class StoreGroup {
  private readonly stores: ObjectStore[] = [];

  constructor(private readonly options: StoreGroupOptions) {}

  /** Whether every store has had a complete list. */
  get listed(): boolean {
    return this.stores.every(store => store.listed);
  }

  add(store: ObjectStore): void {
    this.stores.push(store);
  }

  put(raw: unknown): void {
    const { namespace, name } = identityOf(raw);
    if (!this.options.covers(namespace, name)) return;
    apply(namespace, name, this.prepare(this.stores, raw));
  }

  remove(raw: unknown): void {
    const { namespace, name } = identityOf(raw);
    const writes = this.stores.map(store => ({ store }));
    apply(namespace, name, writes);
  }

  /**
   * Replaces the contents of the stores with what `list` shows to its visitor.
   * Nothing changes unless `list` resolves.
   */
  async replace<R>(
    signal: AbortSignal,
    list: (visit: (raw: unknown) => void) => Promise<R>,
  ): Promise<R> {
    const stores = [...this.stores];
    const staged = stores.map(() => new NamespacedMap<unknown>());
    const commit = ([namespace, name]: [string, string]) => {
      const writes = stores.map((store, index) => ({
        store,
        slot: staged[index].get(namespace, name),
      }));
      apply(namespace, name, writes);
    };
    try {
      const result = await list(raw => {
        const { namespace, name } = identityOf(raw);
        if (!this.options.covers(namespace, name)) return;
        this.prepare(stores, raw).forEach(({ store, slot }, index) => {
          store.discard(namespace, name, staged[index].get(namespace, name));
          staged[index].set(namespace, name, slot);
        });
      });
      // Additions go first, so that what was renamed is never wholly absent.
      for (const slots of [...staged, ...stores.map(store => store.slots)])
        await inSlices(slots.keys(), signal, commit);
      for (const store of stores) store.listed = true;
      return result;
    } catch (error) {
      stores.forEach((store, index) => {
        for (const [namespace, name] of staged[index].keys())
          store.discard(namespace, name, staged[index].get(namespace, name));
      });
      throw error;
    }
  }

  private prepare(stores: ObjectStore[], raw: unknown): Write[] {
    let reported = false;
    const onError = (error: unknown) => {
      const { namespace, name } = identityOf(raw);
      if (!reported)
        this.options.onProjectionError(`${namespace}/${name}`, error);
      reported = true;
    };
    return stores.map(store => ({ store, slot: store.prepare(raw, onError) }));
  }
}
