import { LRUCache } from 'lru-cache';
import { RE2JS, RE2JSException } from 're2js';
import { expandedLength } from '../../../patterns/expandedLength';
import { fail } from '../failures';
import type { Meter } from '../Meter';
import { func, method } from './define';

const cache = new LRUCache<string, RE2JS>({
  max: 256,
  maxSize: 200_000,
  sizeCalculation: regex => regex.programSize(),
});

function prepare(text: string, pattern: string, meter: Meter): RE2JS {
  meter.charge(
    Math.ceil((text.length + 1) / 10) * Math.ceil(pattern.length / 4),
  );
  let regex = cache.get(pattern);
  if (!regex) {
    meter.spend(Math.max(pattern.length, expandedLength(pattern)) * 100);
    try {
      regex = RE2JS.compile(pattern);
    } catch (error) {
      if (error instanceof RE2JSException) fail(error.message);
      throw error;
    }
    meter.spend(regex.programSize() * 20);
    cache.set(pattern, regex);
  }
  // Counted repetition makes a short pattern a long program.
  meter.spend((text.length * regex.programSize()) / 16);
  return regex;
}

function findAll(text: string, pattern: string, limit: bigint, meter: Meter) {
  const matcher = prepare(text, pattern, meter).matcher(text);
  const found: string[] = [];
  let previousEnd = -1;
  while ((limit < 0 || found.length < limit) && matcher.find()) {
    // Each search may read to the end of the text.
    meter.spend(8 + (text.length - matcher.end()) / 16);
    // Go skips an empty match that touches the one before it, or splits a character.
    const isInside = /[\udc00-\udfff]/.test(text[matcher.start()] ?? '');
    if (matcher.end() !== previousEnd && !isInside)
      found.push(matcher.group() ?? '');
    previousEnd = matcher.end();
  }
  return found;
}

export const REGEX = [
  ...[func, method].map(define =>
    define('matches', ['string', 'string'], (text, pattern, meter) =>
      prepare(text, pattern, meter).test(text),
    ),
  ),
  method(
    'find',
    ['string', 'string'],
    (text, pattern, meter) => findAll(text, pattern, 1n, meter)[0] ?? '',
  ),
  method('findAll', ['string', 'string'], (text, pattern, meter) =>
    findAll(text, pattern, -1n, meter),
  ),
  method('findAll', ['string', 'string', 'int'], findAll),
];
