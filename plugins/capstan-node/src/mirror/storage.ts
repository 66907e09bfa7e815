import {
  shareParts,
  type KindSpec,
  type KubeObject,
} from '@capstan-gitops/core';
import { isDeepStrictEqual } from 'node:util';
import { Slab } from './Slab';

/** Where a store keeps its objects. A `Slot` stands for one version of one object. */
export interface Storage<T, Slot = unknown> {
  /** Keeps a copy of the object, or returns `held` if that is equal to it. */
  write(object: T, held: Slot | undefined): Slot;
  read(slot: Slot): T;
  release(slot: Slot): void;
}

function onHeap<T extends KubeObject>(spec: KindSpec<T>): Storage<T, T> {
  return {
    write(object, held) {
      // The copy shares no memory with the response: a slice of a string
      // would keep the whole of it alive.
      const copy: T = JSON.parse(JSON.stringify(object));
      if (held && isDeepStrictEqual(held, copy)) return held;
      (spec.share ?? shareParts)(copy);
      return copy;
    },
    read: slot => slot,
    release() {},
  };
}

function offHeap<T>(): Storage<T, number> {
  const slab = new Slab();
  const read = (id: number): T => JSON.parse(slab.get(id).toString());
  return {
    write(object, held) {
      const text = JSON.stringify(object);
      const bytes = Buffer.from(text);
      const isEqual = (id: number) =>
        slab.get(id).equals(bytes) ||
        isDeepStrictEqual(read(id), JSON.parse(text));
      return held !== undefined && isEqual(held) ? held : slab.add(bytes);
    },
    read,
    release: id => slab.delete(id),
  };
}

export function storageFor<T extends KubeObject>(
  spec: KindSpec<T>,
): Storage<T> {
  return spec.offHeap ? offHeap() : onHeap(spec);
}
