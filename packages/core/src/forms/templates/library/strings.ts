import type { Budget } from '../limits';
import { isNil, show, TextBuilder } from '../values';
import { builtIn, expected, integerOf, textOf } from './arguments';

const onText = (
  usage: string,
  run: (texts: string[], budget: Budget) => unknown,
) => builtIn(usage, (args, budget) => run(args.map(textOf), budget));

/** At worst, a search compares the whole part at every position. */
function spendOnSearch(text: string, part: string, budget: Budget) {
  const positions = Math.max(0, text.length - part.length);
  budget.spend(Math.floor((positions * part.length) / 1024));
}

function split(text: string, separator: string, budget: Budget): string[] {
  spendOnSearch(text, separator, budget);
  const parts = separator ? text.split(separator) : [...text];
  budget.spend(parts.length);
  return parts;
}

function join(items: unknown[], separator: string, budget: Budget): string {
  budget.spend(items.length);
  const output = new TextBuilder(budget);
  items.forEach((item, index) => {
    if (index > 0) output.add(separator);
    output.add(show(item, budget));
  });
  return output.text;
}

function trim(text: string, characters: string): string {
  const unwanted = new Set(characters);
  const all = [...text];
  let start = 0;
  let end = all.length;
  while (start < end && unwanted.has(all[start])) start++;
  while (start < end && unwanted.has(all[end - 1])) end--;
  return all.slice(start, end).join('');
}

const ELLIPSIS = '...';

function truncate(text: string, length: number): string {
  if (length < 0) throw expected('a length of 0 or more', length);
  const all = [...text];
  if (all.length <= length) return text;
  const ending = length > ELLIPSIS.length ? ELLIPSIS : '';
  return all.slice(0, length - ending.length).join('') + ending;
}

export const STRING_NOTES = [
  onText('contains TEXT PART', ([text, part], budget) => {
    spendOnSearch(text, part, budget);
    return text.includes(part);
  }),
  onText('hasPrefix TEXT PREFIX', ([text, prefix]) => text.startsWith(prefix)),
  onText('hasSuffix TEXT SUFFIX', ([text, suffix]) => text.endsWith(suffix)),
  onText('trimPrefix TEXT PREFIX', ([text, prefix]) =>
    text.startsWith(prefix) ? text.slice(prefix.length) : text,
  ),
  onText('trimSuffix TEXT SUFFIX', ([text, suffix]) =>
    text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text,
  ),
  onText('trim TEXT CHARACTERS', ([text, characters]) =>
    trim(text, characters),
  ),
  onText('trimSpace TEXT', ([text]) => text.trim()),
  onText('toLower TEXT', ([text]) => text.toLowerCase()),
  onText('toUpper TEXT', ([text]) => text.toUpperCase()),
  onText('replace TEXT OLD NEW', ([text, old, replacement], budget) => {
    const parts = split(text, old, budget);
    return join(old ? parts : ['', ...parts, ''], replacement, budget);
  }),
  onText('split TEXT SEPARATOR', ([text, separator], budget) =>
    text ? split(text, separator, budget) : [],
  ),
  builtIn('join LIST SEPARATOR', ([list, separator], budget) => {
    if (isNil(list)) return '';
    if (!Array.isArray(list)) throw expected('a list first', list);
    return join(list, textOf(separator), budget);
  }),
  builtIn('truncate TEXT LENGTH', ([text, length]) =>
    truncate(textOf(text), integerOf(length)),
  ),
];
