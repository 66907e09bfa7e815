import {
  shareParts,
  type KindSpec,
  type KubeObject,
} from '@capstan-gitops/core';
import { isDeepStrictEqual } from 'node:util';
import { Compressor } from './Compressor';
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

/** Texts of one length may differ only in the order of their keys. */
const isSameJson = (a: string, b: string) =>
  a === b ||
  (a.length === b.length && isDeepStrictEqual(JSON.parse(a), JSON.parse(b)));

export function offHeap<T>(compressor = new Compressor()): Storage<T, number> {
  const slab = new Slab();
  const textOf = (id: number) => compressor.decompress(slab.get(id));
  return {
    write(object, held) {
      const text = JSON.stringify(object);
      if (held !== undefined && isSameJson(textOf(held), text)) return held;
      return slab.add(compressor.compress(text));
    },
    read: id => JSON.parse(textOf(id)),
    release: id => slab.delete(id),
  };
}

/** One for each spec, as the objects of a kind are alike in every cluster. */
const compressors = new WeakMap<KindSpec, Compressor>();

export function storageFor<T extends KubeObject>(
  spec: KindSpec<T>,
): Storage<T> {
  if (!spec.offHeap) return onHeap(spec);
  if (!compressors.has(spec)) compressors.set(spec, new Compressor());
  return offHeap(compressors.get(spec));
}
