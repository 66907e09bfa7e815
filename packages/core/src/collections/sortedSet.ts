import { compareText } from '../kubernetes';

/** @public */
export function sortedSet(items: Iterable<string>): string[] {
  return [...new Set(items)].sort(compareText);
}
