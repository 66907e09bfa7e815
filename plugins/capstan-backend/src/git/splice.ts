import {
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  type Pair,
  type YAMLMap,
} from 'yaml';

/** A document's top map, and the text that its ranges refer to. The text ends in a line break. */
export interface Parsed {
  text: string;
  map: YAMLMap;
}

interface Edit {
  from: number;
  to: number;
  text: string;
}

const pairAt = (map: YAMLMap, key: string) =>
  map.items.find(pair => isScalar(pair.key) && pair.key.value === key);

const rangeOf = (node: unknown) => (isNode(node) && node.range) || [0, 0];

const startOf = (pair: Pair) => rangeOf(pair.key)[0];

const columnOf = (text: string, at: number) =>
  at - text.lastIndexOf('\n', at - 1) - 1;

const nextLine = (text: string, at: number) => text.indexOf('\n', at) + 1;

/** Where the last value ends, before any comment. */
function endOf(text: string, node: unknown): number {
  if (isPair(node)) return endOf(text, node.value ?? node.key);
  if (isCollection(node) && !node.flow) return endOf(text, node.items.at(-1));
  return text.slice(0, rangeOf(node)[1]).trimEnd().length;
}

/** The comment on a list's last line is its last item's, and goes with it. */
function endOfPair(text: string, pair: Pair): number {
  const end = endOf(text, pair);
  return isSeq(pair.value) && !pair.value.flow ? nextLine(text, end) - 1 : end;
}

function textOfPair(text: string, pair: Pair, column: number): string {
  const indent = new RegExp(`\\n {${columnOf(text, startOf(pair))}}`, 'g');
  return text
    .slice(startOf(pair), endOfPair(text, pair))
    .replace(indent, `\n${' '.repeat(column)}`);
}

const isOnOneLine = (node: unknown) =>
  isScalar(node) &&
  !node.type?.startsWith('BLOCK') &&
  rangeOf(node)[0] < rangeOf(node)[1];

/** Gives nothing if a map in flow style has to be written anew. */
function editFor(
  old: Parsed,
  fresh: Parsed,
  [key, ...rest]: string[],
): Edit | undefined {
  const [was, is] = [pairAt(old.map, key), pairAt(fresh.map, key)];
  if (rest.length > 0 && isMap(was?.value) && isMap(is?.value)) {
    const [outer, inner] = [was.value, is.value];
    const edit =
      inner.items.length > 0 &&
      editFor({ ...old, map: outer }, { ...fresh, map: inner }, rest);
    if (edit) return edit;
  }
  if (isOnOneLine(was?.value) && isOnOneLine(is?.value)) {
    const [from, to] = rangeOf(was?.value);
    const [start, end] = rangeOf(is?.value);
    return { from, to, text: fresh.text.slice(start, end) };
  }
  if (old.map.flow) return undefined;

  const column = columnOf(old.text, startOf(old.map.items[0]));
  const text = is && textOfPair(fresh.text, is, column);
  if (!was) {
    const at = nextLine(old.text, endOf(old.text, old.map));
    return { from: at, to: at, text: `${' '.repeat(column)}${text}\n` };
  }
  const [from, to] = [startOf(was), endOf(old.text, was)];
  if (text) return { from, to: endOfPair(old.text, was), text };
  const end = nextLine(old.text, to);
  const comment = old.text.slice(to, end).trimStart();
  return comment
    ? { from, to: end, text: comment }
    : { from: from - column, to: end, text: '' };
}

/** The old text, with only what lies at the given paths taken from the fresh one. */
export function splice(old: Parsed, fresh: Parsed, paths: string[][]): string {
  const edits = paths
    .toSorted((a, b) => b.length - a.length)
    .flatMap(path => editFor(old, fresh, path) ?? [])
    .sort((a, b) => a.from - b.from);
  let [text, at] = ['', 0];
  for (const edit of edits) {
    // A pair that is written anew holds every change within it.
    if (edit.from < at) continue;
    text += old.text.slice(at, edit.from) + edit.text;
    at = edit.to;
  }
  return text + old.text.slice(at);
}
