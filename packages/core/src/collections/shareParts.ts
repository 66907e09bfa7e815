import { Pool } from './Pool';

const POOLED = 500;
const LONGEST_KEY = 512;

const texts = new Pool<string>(POOLED);
const leaves = new Pool<object>(POOLED);

function isLeaf(part: unknown): boolean {
  if (part && typeof part === 'object') return Object.keys(part).length === 0;
  // The pool's key is JSON, which would drop an undefined field.
  return part !== undefined;
}

function shared(part: unknown): unknown {
  if (typeof part === 'string')
    return part.length > LONGEST_KEY ? part : texts.get(part, () => part);
  if (!part || typeof part !== 'object') return part;
  if (!Object.values(part).every(isLeaf)) return shareParts(part);
  const key = JSON.stringify(part);
  return key.length > LONGEST_KEY
    ? part
    : leaves.get(key, () => Object.freeze(shareParts(part)));
}

/**
 * Saves memory: swaps the small parts of JSON data, in place, for equal ones
 * that were seen lately. Those parts are frozen.
 */
export function shareParts<T extends object>(data: T): T {
  for (const [key, part] of Object.entries(data))
    Reflect.set(data, key, shared(part));
  return data;
}
