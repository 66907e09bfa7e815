import { generationOf, identityOf, leavesOf } from '@capstan-gitops/core';
import { isDeepStrictEqual } from 'node:util';
import { OffHeapMap } from '../offHeap/OffHeapMap';
import { redact } from './redact';
import type { ComposedObject } from './types';

const MAX_FORMER = 200;

interface Held {
  generation: number;
  values: string[];
  /** What edits have replaced. Events, and conditions for a while, still quote it. */
  former: string[];
  names: string[];
}

const namesOf = (found: ComposedObject) => [
  found.name,
  found.namespace,
  found.externalName ?? '',
  found.instance?.composition ?? '',
  ...found.makers.map(it => it.partName ?? ''),
  ...(found.instance?.parts ?? []).flatMap(it => [it.kind, it.name]),
];

/**
 * The values that messages about one cluster's objects must not quote. They are
 * kept apart from the objects, so that nothing which is handed one can pass them on.
 */
export class PrivateValues {
  /** By uid. */
  readonly #held = new OffHeapMap<Held>();

  note(raw: unknown, fields: unknown, names: string[] = []): void {
    const { uid } = identityOf(raw);
    const generation = generationOf(raw);
    const current = new Set(leavesOf([fields]));
    const last = this.#held.get(uid);
    const isEdited = last && last.generation !== generation;
    const replaced = isEdited ? last.values.filter(it => !current.has(it)) : [];
    const former = [...new Set(replaced.concat(last?.former ?? []))];
    const held = {
      generation,
      values: [...current],
      former: former.slice(0, MAX_FORMER),
      names,
    };
    if (!isDeepStrictEqual(held, last)) this.#held.set(uid, held);
  }

  forget(uid: string): void {
    this.#held.delete(uid);
  }

  clear(): void {
    for (const uid of [...this.#held.keys()]) this.forget(uid);
  }

  /** For messages about the first of these objects. The others are what it has made. */
  redactorOf(objects: ComposedObject[]): (message: string) => string {
    const held = objects.flatMap(it => this.#held.get(it.uid) ?? []);
    const secrecy = {
      values: held.flatMap(it => it.values.concat(it.former)),
      names: [...objects.flatMap(namesOf), ...held.flatMap(it => it.names)],
      quotesOthers: objects.at(0)?.instance !== undefined,
    };
    return message => redact(message, secrecy);
  }
}
