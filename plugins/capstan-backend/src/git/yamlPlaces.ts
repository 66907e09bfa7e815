import { isCollection, isNode, isPair, isScalar, isSeq, type Pair } from 'yaml';

// Where the nodes of a YAML document are in its text, which ends in a line break.

export const rangeOf = (node: unknown) =>
  (isNode(node) && node.range) || [0, 0];

export const startOf = (node: unknown) =>
  rangeOf(isPair(node) ? node.key : node)[0];

export const columnOf = (text: string, at: number) =>
  at - text.lastIndexOf('\n', at - 1) - 1;

export const nextLine = (text: string, at: number) =>
  text.indexOf('\n', at) + 1;

export const beginsLine = (text: string, at: number) =>
  text.slice(at - columnOf(text, at), at).trim() === '';

/** Where the last value ends, before any comment. */
export function endOf(text: string, node: unknown): number {
  if (isPair(node)) return endOf(text, node.value ?? node.key);
  if (isCollection(node) && !node.flow) return endOf(text, node.items.at(-1));
  let end = rangeOf(node)[1];
  while (/\s/.test(text.charAt(end - 1))) end--;
  return end;
}

/** The comment on a list's last line is its last item's, and goes with it. */
export function endOfPair(text: string, pair: Pair): number {
  const end = endOf(text, pair);
  return isSeq(pair.value) && !pair.value.flow ? nextLine(text, end) - 1 : end;
}

/** A node's text, for a place that begins in another column. */
export function movedText(text: string, node: unknown, column: number): string {
  const start = startOf(node);
  const end = isPair(node) ? endOfPair(text, node) : endOf(text, node);
  const indent = new RegExp(`\\n {${columnOf(text, start)}}`, 'g');
  return text.slice(start, end).replace(indent, `\n${' '.repeat(column)}`);
}

export const isOnOneLine = (node: unknown) =>
  isScalar(node) &&
  !node.type?.startsWith('BLOCK') &&
  rangeOf(node)[0] < rangeOf(node)[1];

/** The comment that follows a place on its line, with the space before it. */
export const commentAfter = (text: string, at: number) =>
  /^[|>,\d+-]*([ \t]+#.*)/.exec(text.slice(at, nextLine(text, at)))?.[1];
