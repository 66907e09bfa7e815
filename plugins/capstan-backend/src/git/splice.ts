import { isFields, valueAt } from '@capstan-gitops/core';
import { toYaml } from '@capstan-gitops/core/manifests';
import { isDeepStrictEqual } from 'node:util';
import {
  isAlias,
  isCollection,
  isMap,
  isScalar,
  isSeq,
  type Pair,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import { matchItems } from './matchItems';
import {
  beginsLine,
  columnOf,
  commentAfter,
  endOf,
  endOfPair,
  isOnOneLine,
  movedText,
  nextLine,
  rangeOf,
  startOf,
} from './yamlPlaces';

/** A node, what it means, and the text that its ranges refer to. The text ends in a line break. */
export interface Parsed<Node = unknown> {
  text: string;
  node: Node;
  value: unknown;
}

interface Edit {
  from: number;
  to: number;
  text: string;
}

const keyOf = (pair: Pair) => String(isScalar(pair.key) ? pair.key.value : '');

/** A part of a text, with the edits that lie in it. */
function edited(text: string, from: number, to: number, edits: Edit[]) {
  let [result, at] = ['', from];
  for (const edit of edits.toSorted((a, b) => a.from - b.from)) {
    result += text.slice(at, edit.from) + edit.text;
    at = edit.to;
  }
  return result + text.slice(at, to);
}

function flowText(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(flowText).join(', ')}]`;
  if (isFields(value))
    return `{${Object.entries(value).map(flowPair).join(', ')}}`;
  // Some parsers take a colon in flow style for a key's.
  if (typeof value === 'string' && /[:\n]/.test(value))
    return JSON.stringify(value);
  return toYaml({ a: value }).trim().slice('a: '.length);
}

function flowPair([key, value]: [string, unknown]): string {
  return `${flowText(key)}: ${flowText(value)}`;
}

function editScalar(old: Parsed, fresh: Parsed): Edit[] | undefined {
  const [from, to] = rangeOf(old.node);
  const text = isOnOneLine(fresh.node)
    ? fresh.text.slice(startOf(fresh.node), rangeOf(fresh.node)[1])
    : undefined;
  if (isOnOneLine(old.node)) {
    if (text) return [{ from, to, text }];
    // A block would push the comment out.
    return commentAfter(old.text, to)
      ? [{ from, to, text: JSON.stringify(fresh.value) }]
      : undefined;
  }
  const comment = from < to && commentAfter(old.text, from);
  return text && comment
    ? [{ from, to: endOf(old.text, old.node), text: text + comment }]
    : undefined;
}

/** Gives nothing if the value has to be written anew. */
function editsOf(old: Parsed, fresh: Parsed): Edit[] | undefined {
  if (isDeepStrictEqual(old.value, fresh.value)) return [];
  const [was, is] = [old.node, fresh.node];
  if (isScalar(was) && isScalar(is)) return editScalar(old, fresh);
  if (!isCollection(was) || !isCollection(is)) return undefined;
  if (was.items.length === 0 || is.items.length === 0) return undefined;
  if (isMap(was) && isMap(is)) {
    const edit = was.flow ? editFlowMap : editBlockMap;
    return edit({ ...old, node: was }, { ...fresh, node: is });
  }
  if (!isSeq(was) || !isSeq(is)) return undefined;
  const edit = was.flow ? editFlowList : editBlockList;
  return edit({ ...old, node: was }, { ...fresh, node: is });
}

/** By key, the pairs that either version of a map has. */
function pairsOf(old: Parsed<YAMLMap>, fresh: Parsed<YAMLMap>) {
  const [before, after] = [old, fresh].map(
    ({ node }) => new Map(node.items.map(pair => [keyOf(pair), pair])),
  );
  return [...new Set([...before.keys(), ...after.keys()])].map(key => {
    const [was, is] = [before.get(key), after.get(key)];
    return {
      key,
      was,
      is,
      old: { ...old, node: was?.value, value: valueAt(old.value, key) },
      fresh: { ...fresh, node: is?.value, value: valueAt(fresh.value, key) },
    };
  });
}

function editBlockMap(old: Parsed<YAMLMap>, fresh: Parsed<YAMLMap>) {
  const { text } = old;
  const column = columnOf(text, startOf(old.node.items[0]));
  const pairs = pairsOf(old, fresh);
  const edits: Edit[] = [];
  for (const [index, { was, is, ...values }] of pairs.entries()) {
    // A merge key has no value to compare, so its alias is written out if the fresh one is.
    const isExpanded =
      isAlias(was?.value) &&
      !isAlias(is?.value) &&
      values.old.value === undefined;
    const inner = was && is && !isExpanded && editsOf(values.old, values.fresh);
    const written = !inner && is && movedText(fresh.text, is, column);
    const from = startOf(was);
    if (inner) edits.push(...inner);
    else if (!was) {
      const at = nextLine(text, endOf(text, old.node));
      const line = `${' '.repeat(column)}${written}\n`;
      edits.push({ from: at, to: at, text: line });
    } else if (written)
      edits.push({ from, to: endOfPair(text, was), text: written });
    else if (beginsLine(text, from)) {
      const to = nextLine(text, endOf(text, was));
      const comment = text.slice(endOf(text, was), to).trimStart();
      edits.push({ from: comment ? from : from - column, to, text: comment });
    } else {
      // The next key moves up behind the item's dash.
      const next = pairs[index + 1];
      if (!next?.was || !next.is) return undefined;
      const to = nextLine(text, endOf(text, was));
      const indent = /^ */.exec(text.slice(to, to + column))?.[0].length ?? 0;
      edits.push({ from, to: to + indent, text: '' });
    }
  }
  return edits;
}

/** For each item of the fresh list, the old one that it comes from, if any. */
function itemsOf(old: Parsed<YAMLSeq>, fresh: Parsed<YAMLSeq>) {
  const [before, after] = [old, fresh].map(it =>
    Array.isArray(it.value) ? it.value : [],
  );
  return matchItems(before, after).map((from, index) => ({
    from,
    fresh: { ...fresh, node: fresh.node.items[index], value: after[index] },
    old:
      from === undefined
        ? undefined
        : { ...old, node: old.node.items[from], value: before[from] },
  }));
}

/** An item's lines move with it, and so do the comments above them. */
function editBlockList(old: Parsed<YAMLSeq>, fresh: Parsed<YAMLSeq>) {
  const { text, node } = old;
  const dash = startOf(node);
  if (text[dash] !== '-') return undefined;
  const column = columnOf(text, dash);
  const indent = ' '.repeat(column);
  const ends = node.items.map(item => nextLine(text, endOf(text, item)));
  const lines = itemsOf(old, fresh).map(({ from, ...item }) => {
    const edits = item.old && editsOf(item.old, item.fresh);
    if (from === undefined || !edits)
      return `${indent}- ${movedText(fresh.text, item.fresh.node, column + 2)}\n`;
    return from === 0
      ? indent + edited(text, dash, ends[0], edits)
      : edited(text, ends[from - 1], ends[from], edits);
  });
  // The first dash may follow another list's.
  const all = lines.join('').replace(/^(\s*\n)? */, '');
  return [{ from: dash, to: ends[ends.length - 1], text: all }];
}

/** Puts other members between a collection's brackets, spaced as the old ones are. */
function refilled(
  { text, node: { items } }: Parsed<YAMLMap | YAMLSeq>,
  members: string[],
): Edit[] | undefined {
  const gaps = items
    .slice(1)
    .map((item, at) => text.slice(endOf(text, items[at]), startOf(item)));
  if (gaps.some(gap => gap.includes('#')) && members.length < items.length)
    return undefined;
  const usual = gaps.findLast(gap => !gap.includes('#')) ?? ', ';
  const joined = members
    .map((it, at) => (at === 0 ? it : (gaps[at - 1] ?? usual) + it))
    .join('');
  const to = endOf(text, items[items.length - 1]);
  return [{ from: startOf(items[0]), to, text: joined }];
}

/** The text of a member in flow style, with as much of its old text as can stay. */
function flowMember(whole: unknown, old: Parsed, fresh: Parsed) {
  const edits = editsOf(old, fresh);
  return (
    edits && edited(old.text, startOf(whole), endOf(old.text, whole), edits)
  );
}

function editFlowMap(old: Parsed<YAMLMap>, fresh: Parsed<YAMLMap>) {
  const members = pairsOf(old, fresh)
    .filter(it => it.is)
    .map(
      it =>
        (it.was && flowMember(it.was, it.old, it.fresh)) ??
        flowPair([it.key, it.fresh.value]),
    );
  return refilled(old, members);
}

function editFlowList(old: Parsed<YAMLSeq>, fresh: Parsed<YAMLSeq>) {
  const members = itemsOf(old, fresh).map(
    it =>
      (it.old && flowMember(it.old.node, it.old, it.fresh)) ??
      flowText(it.fresh.value),
  );
  return relined(old, fresh, members) ?? refilled(old, members);
}

/** In a flow list with comments and a line for each item, the comments move with the items. */
function relined(
  old: Parsed<YAMLSeq>,
  fresh: Parsed<YAMLSeq>,
  members: string[],
): Edit[] | undefined {
  const { text, node } = old;
  const ends = node.items.map(item => nextLine(text, endOf(text, item)));
  const [from, to] = [nextLine(text, startOf(node)), ends[ends.length - 1]];
  const hasLines =
    node.items.every(item => beginsLine(text, startOf(item))) &&
    to < rangeOf(node)[1];
  if (!hasLines || !text.slice(from, to).includes('#')) return undefined;
  const indent = ' '.repeat(columnOf(text, startOf(node.items[0])));
  const lines = itemsOf(old, fresh).map((item, at) => {
    if (item.from === undefined) return `${indent}${members[at]},\n`;
    const own = node.items[item.from];
    const above = text.slice(ends[item.from - 1] ?? from, startOf(own));
    const rest = text.slice(endOf(text, own), ends[item.from]);
    const lacksComma = at < members.length - 1 && !/^\s*,/.test(rest);
    return `${above}${members[at]}${lacksComma ? ',' : ''}${rest}`;
  });
  return [{ from, to, text: lines.join('') }];
}

/** The old text, with only the values that differ taken from the fresh one. Throws if the whole document does. */
export function splice(old: Parsed, fresh: Parsed): string {
  const edits = editsOf(old, fresh);
  if (!edits) throw new Error('it cannot be changed in place');
  return edited(old.text, 0, old.text.length, edits);
}
