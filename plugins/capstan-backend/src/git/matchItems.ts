import { isFields, stableJson, valueAt } from '@capstan-gitops/core';
import { isDeepStrictEqual } from 'node:util';

/** Past this many pairs, changed items are matched by their order alone. */
const MAX_COMPARISONS = 10_000;

function likeness(a: unknown, b: unknown): number {
  if (!isFields(a) || !isFields(b)) return 0;
  return Object.keys(a).filter(key =>
    isDeepStrictEqual(a[key], valueAt(b, key)),
  ).length;
}

/** For each item of a changed list, the index of the old item that it is, or is an edit of. */
export function matchItems(
  before: unknown[],
  after: unknown[],
): (number | undefined)[] {
  const matches: (number | undefined)[] = after.map(() => undefined);
  const free = new Set(before.keys());
  const take = (index: number, old: number | undefined) => {
    if (old !== undefined && matches[index] === undefined && free.delete(old))
      matches[index] = old;
  };
  const unmatched = () =>
    [...after.keys()].filter(index => matches[index] === undefined);

  // Equal items keep their order: after one that comes or goes, the rest have moved along.
  let shift = 0;
  for (const [index, item] of after.entries()) {
    if (!isDeepStrictEqual(before[index + shift], item))
      shift = before.length - after.length;
    if (isDeepStrictEqual(before[index + shift], item))
      take(index, index + shift);
  }
  const equals = Map.groupBy(free, old => stableJson(before[old]));
  for (const index of unmatched())
    take(index, equals.get(stableJson(after[index]))?.shift());

  const changed = unmatched();
  if (changed.length * free.size <= MAX_COMPARISONS)
    changed
      .flatMap(index =>
        [...free].map(old => ({
          index,
          old,
          score: likeness(before[old], after[index]),
        })),
      )
      .filter(it => it.score > 0)
      .sort((a, b) => b.score - a.score)
      .forEach(({ index, old }) => take(index, old));
  // What is left is an edit only if it follows the item that it followed before.
  for (const index of unmatched()) {
    const previous = index === 0 ? -1 : matches[index - 1];
    take(index, previous === undefined ? undefined : previous + 1);
  }
  return matches;
}
