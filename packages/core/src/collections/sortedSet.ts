import { compareText } from '../kubernetes';

export function sortedSet(items: Iterable<string>): string[] {
  return [...new Set(items)].sort(compareText);
}
