import {
  decodeText,
  isFields,
  parseYamlDocuments,
  type Fields,
} from '@capstan-gitops/core';
import {
  resolvePlain,
  resolveTagged,
  toYaml,
} from '@capstan-gitops/core/manifests';
import { isDeepStrictEqual } from 'node:util';
import {
  isMap,
  isNode,
  isScalar,
  isSeq,
  parseAllDocuments,
  parseDocument,
  visit,
  type Document,
  type Node,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import { changesBetween, type Change } from './changes';
import { plainLines, withLineEnds } from './lineEnds';
import { splice } from './splice';

/** Every scalar stays text, so `on` and `0644` are written back as they were typed. */
const AS_TYPED = {
  schema: 'failsafe',
  merge: true,
  uniqueKeys: false,
  logLevel: 'silent',
} as const;

/** What Kubernetes' parser makes of a document. */
function valueOf(document: Document): unknown {
  const copy = document.clone();
  visit(copy, {
    Scalar(role, node) {
      if (role === 'key' || typeof node.value !== 'string') return;
      let value;
      if (node.tag) value = resolveTagged(node.tag, node.value);
      else
        value = node.type === 'PLAIN' ? resolvePlain(node.value) : node.value;
      node.value = typeof value === 'bigint' ? Number(value) : value;
    },
  });
  // parseYamlDocuments has bounded the aliases.
  return JSON.parse(JSON.stringify(copy.toJS({ maxAliasCount: -1 }) ?? null));
}

/** A map with one pair, quoted as Kubernetes needs it. */
function pairOf(key: string, value: unknown) {
  const { contents } = parseDocument(toYaml({ [key]: value }), AS_TYPED);
  return (contents as YAMLMap<Node, Node>).items[0];
}

/** Replaces aliases with copies, so that a change in one place does not show in another. */
function expandAliases(document: Document): void {
  visit(document, {
    Alias(_, alias) {
      const copy = alias.resolve(document)?.clone() as Node | undefined;
      if (!copy) return undefined;
      visit(copy, { Value: (__, node) => void delete node.anchor });
      const { comment, commentBefore } = alias;
      return Object.assign(copy, { comment, commentBefore });
    },
  });
}

const joined = (...comments: (string | null | undefined)[]) =>
  comments.filter(Boolean).join('\n') || undefined;

function remove(map: YAMLMap, index: number): void {
  const [{ key, value }] = map.items.splice(index, 1);
  const comments = [key, value]
    .filter(isNode)
    .flatMap(node => [node.commentBefore, node.comment]);
  const next = map.items[index]?.key;
  if (isNode(next))
    next.commentBefore = joined(...comments, next.commentBefore);
  else map.comment = joined(...comments, map.comment);
}

/** Items that stay in a list keep their comments. */
function keepItems(old: YAMLSeq, fresh: YAMLSeq): void {
  const unused = Map.groupBy(old.items, item => JSON.stringify(item));
  fresh.items = fresh.items.map(
    item => unused.get(JSON.stringify(item))?.shift() ?? item,
  );
}

function change(map: YAMLMap, { path: [key, ...rest], value }: Change): void {
  const index = map.items.findIndex(
    pair => isScalar(pair.key) && pair.key.value === key,
  );
  const pair = map.items[index];
  if (rest.length > 0 && isMap(pair?.value)) {
    change(pair.value, { path: rest, value });
  } else if (value === undefined) {
    if (pair && rest.length === 0) remove(map, index);
  } else {
    const fresh = pairOf(
      key,
      rest.reduceRight<unknown>((inner, name) => ({ [name]: inner }), value),
    );
    if (!pair) {
      map.items.push(fresh);
      return;
    }
    if (isNode(pair.value) && fresh.value) {
      const { comment, commentBefore, anchor } = pair.value as Node & {
        anchor?: string;
      };
      Object.assign(fresh.value, { comment, commentBefore, anchor });
    }
    if (isSeq(pair.value) && isSeq(fresh.value))
      keepItems(pair.value, fresh.value);
    pair.value = fresh.value;
  }
}

function layoutOf(text: string) {
  const indent =
    /^metadata:.*\n(?:\s*#.*\n)*( +)\S/m.exec(text)?.[1].length ?? 2;
  return {
    indent,
    indentSeq: !/^( *)[^\s#-][^\n]*:\n\1- /m.test(text),
    flowCollectionPadding: /: [[{] /.test(text),
    lineWidth: 0,
  };
}

/** The text, with the values in which one document of the fresh text differs. */
function spliced(text: string, fresh: string, index: number): string {
  const parsed = (whole: string) => {
    const document = parseAllDocuments(whole, AS_TYPED)[index];
    return { text: whole, node: document.contents, value: valueOf(document) };
  };
  return text.endsWith('\n')
    ? splice(parsed(text), parsed(fresh))
    : splice(parsed(`${text}\n`), parsed(fresh)).slice(0, -1);
}

/** The text, with one whole document of the fresh text. */
function replaced(text: string, fresh: string, index: number): string {
  const [old, own] = [text, fresh].map(whole => {
    const [start, , end] = parseAllDocuments(whole, AS_TYPED)[index].contents!
      .range;
    return { start, end };
  });
  return (
    text.slice(0, old.start) +
    fresh.slice(own.start, own.end) +
    text.slice(old.end)
  );
}

/** A YAML file of manifests, which can be changed without losing its comments. */
export class ManifestFile {
  /** One for each document. */
  readonly values: unknown[];
  readonly #text: string;
  /** As it was saved, though UTF-16 is written back as UTF-8. */
  readonly #saved: string;

  /** Throws an error that starts with the line. */
  constructor(bytes: Uint8Array) {
    const text = decodeText(bytes);
    const hasMark = Buffer.from(bytes.subarray(0, 3)).toString() === '\uFEFF';
    this.#saved = hasMark ? `\uFEFF${text}` : text;
    this.#text = plainLines(text);
    // Called only to enforce the size limits, and for its better error messages.
    parseYamlDocuments(this.#text);
    this.values = parseAllDocuments(this.#text, AS_TYPED).map(valueOf);
  }

  /** The file's text, with one document changed to the given value. */
  with(index: number, wanted: Fields): string {
    const expected = this.values.map((value, at) =>
      at === index ? wanted : value,
    );
    // Tried in order, from the edit that changes the least text to the one that changes the most.
    const ways = [
      () => spliced(this.#text, this.#edit(index, wanted, false), index),
      () => {
        // The second pass writes out the aliases whose anchors the first has changed.
        const fresh = this.#edit(index, wanted, true);
        return spliced(spliced(this.#text, fresh, index), fresh, index);
      },
      () => replaced(this.#text, this.#edit(index, wanted, false), index),
      () => replaced(this.#text, this.#edit(index, wanted, true), index),
    ];
    for (const way of ways) {
      try {
        const text = withLineEnds(this.#saved, way());
        const { values } = new ManifestFile(Buffer.from(text));
        if (isDeepStrictEqual(values, JSON.parse(JSON.stringify(expected))))
          return text;
      } catch {
        // An alias has lost its anchor. The last way has no aliases.
      }
    }
    throw new Error('its anchors or merge keys do not allow the change');
  }

  #edit(index: number, wanted: Fields, isExpanded: boolean): string {
    const documents: Document[] = parseAllDocuments(this.#text, AS_TYPED);
    const document = documents[index];
    const current = this.values[index];
    if (isExpanded) expandAliases(document);
    if (isMap(document.contents) && isFields(current)) {
      for (const one of changesBetween(current, wanted))
        change(document.contents, one);
    }
    const layout = layoutOf(this.#text);
    return documents.map(it => it.toString(layout)).join('');
  }
}
