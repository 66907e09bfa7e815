import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import { objectKey } from '@capstan-gitops/core';
import type { Composed, InfrastructureChange } from './types';

/** Gathers what changes in one turn of the event loop. */
export class PendingChanges {
  readonly #instances = new Map<string, Required<ObjectRef>>();
  readonly #trees = new Map<string, Required<ObjectRef>>();
  readonly #clusters = new Set<string>();
  #flush?: NodeJS.Immediate;

  constructor(private readonly emit: (change: InfrastructureChange) => void) {}

  noteObject({ object, found }: Composed, ancestors: Composed[]): void {
    const trees = ancestors.map(it => it.object);
    if (found.instance) {
      this.#instances.set(objectKey(object), object);
      trees.push(object);
    }
    for (const it of trees) this.#trees.set(objectKey(it), it);
    if (trees.length > 0) this.#schedule();
  }

  noteCluster(name: string): void {
    this.#clusters.add(name);
    this.#schedule();
  }

  #schedule(): void {
    this.#flush ??= setImmediate(() => {
      this.#flush = undefined;
      const change = {
        instances: [...this.#instances.values()],
        trees: [...this.#trees.values()],
        clusters: [...this.#clusters],
      };
      for (const it of [this.#instances, this.#trees, this.#clusters])
        it.clear();
      this.emit(change);
    });
  }
}
