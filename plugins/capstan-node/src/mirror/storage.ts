import {
  getOrCreate,
  HeapGroupedMap,
  shareParts,
  type GroupedMap,
  type KindSpec,
  type KubeObject,
} from '@capstan-gitops/core';
import { isDeepStrictEqual } from 'node:util';
import { verbatim } from '../offHeap/codecs';
import { Compressor } from '../offHeap/Compressor';
import { OffHeapGroupedMap } from '../offHeap/OffHeapGroupedMap';

/** How a store keeps its objects. A `Slot` is the kept form of one version of one object. */
export interface Storage<T, Slot = unknown> {
  /** Returns `held` if that is equal to the object. */
  write(object: T, held: Slot | undefined): Slot;
  read(slot: Slot): T;
  /** An empty map, by namespace and name. */
  newSlots(): GroupedMap<Slot>;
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
    newSlots: () => new HeapGroupedMap(),
  };
}

/** Texts of one length may differ only in the order of their keys. */
const parseAlike = (a: string, b: string) =>
  a === b ||
  (a.length === b.length && isDeepStrictEqual(JSON.parse(a), JSON.parse(b)));

function offHeap<T>(compressor: Compressor): Storage<T, string> {
  return {
    write(object, held) {
      const text = JSON.stringify(object);
      if (held && parseAlike(compressor.decompress(held), text)) return held;
      return compressor.compress(text);
    },
    read: slot => JSON.parse(compressor.decompress(slot)),
    newSlots: () => new OffHeapGroupedMap(verbatim),
  };
}

/** One for each spec, as the objects of a kind are alike in every cluster. */
const compressors = new WeakMap<KindSpec, Compressor>();

export function storageFor<T extends KubeObject>(
  spec: KindSpec<T>,
): Storage<T> {
  return spec.offHeap
    ? offHeap(getOrCreate(compressors, spec, () => new Compressor()))
    : onHeap(spec);
}
