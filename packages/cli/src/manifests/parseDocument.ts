import {
  isFields,
  pasteMistake,
  setOwn,
  type Fields,
} from '@capstan-gitops/core';
import { load, Schema, Type, YAMLException, type State } from 'js-yaml';
import { messageOf } from '../errors';
import {
  asKey,
  asValue,
  resolvePlain,
  resolveTagged,
  type Scalar,
} from '@capstan-gitops/core/manifests';

export const MAX_DEPTH = 200;

export const MAX_DOCUMENT_VALUES = 1_000_000;
const MAX_VALUES = 2_000_000;
const MAX_DOCUMENTS = 100_000;

/** How much aliases may add, in characters. */
export const MAX_ALIAS_GROWTH = 10_000_000;
const NODE_SIZE = 10;

/** Past this depth, the spaces that the output needs count against a limit. */
const ORDINARY_DEPTH = 32;
const MAX_INDENTATION = 10_000_000;

export class SyntaxProblem extends Error {
  constructor(
    message: string,
    readonly line: number,
  ) {
    super(message);
  }
}

/** Input past a limit. Unlike a syntax problem, it is never a reason to skip a file. */
export class LimitProblem extends SyntaxProblem {}

const tooMany = (limit: number, what: string, line: number) =>
  new LimitProblem(`more than ${limit.toLocaleString('en-US')} ${what}`, line);

const PLAIN = '?';
const NO_KEYS: Leaf[] = [];

/** A scalar as it was written. */
class Leaf {
  line = 0;
  keys = NO_KEYS;

  constructor(
    readonly text: string,
    readonly tag: string,
  ) {}

  /**
   * js-yaml calls this for a key. Answering with a serial number keeps every
   * pair, in order, so that merges and repeats can follow Go's rules.
   */
  toString(): string {
    return String(this.keys.push(this) - 1);
  }

  // js-yaml calls `toString` only on objects with a tag of their own.
  get [Symbol.toStringTag]() {
    return 'Leaf';
  }

  get isMerge(): boolean {
    return (
      this.text === '<<' && (this.tag === PLAIN || /:merge$/.test(this.tag))
    );
  }

  read<T>(convert: (scalar: Scalar) => T): T {
    try {
      const { tag, text } = this;
      return convert(
        tag === PLAIN ? resolvePlain(text) : resolveTagged(tag, text),
      );
    } catch (error) {
      throw new SyntaxProblem(messageOf(error), this.line);
    }
  }
}

/** Wrapped, as js-yaml would turn a bare list that is used as a key into text. */
class List {
  constructor(readonly items: unknown[]) {}
}

const textOf = (data: unknown) =>
  data instanceof Leaf ? data.text : String(data ?? '');

const SCHEMA = new Schema({
  implicit: [
    new Type('plain', {
      kind: 'scalar',
      construct: data => new Leaf(textOf(data), PLAIN),
    }),
  ],
  explicit: [
    new Type('', {
      kind: 'scalar',
      multi: true,
      construct: (data, tag = '') => new Leaf(textOf(data), tag),
    }),
    new Type('', { kind: 'sequence', multi: true }),
    new Type('', { kind: 'mapping', multi: true }),
  ],
});

function compose(text: string, firstLine: number, keys: Leaf[]): unknown {
  let values = 0;
  let last: unknown;
  const listener = (event: string, state: State) => {
    if (event !== 'close') return;
    // A node closes twice if it was first tried as a key.
    const isNew = last === null || state.result !== last;
    if (isNew && ++values > MAX_DOCUMENT_VALUES)
      throw tooMany(
        MAX_DOCUMENT_VALUES,
        'keys and values in one document',
        firstLine + state.line,
      );
    if (Array.isArray(state.result)) state.result = new List(state.result);
    if (typeof state.result === 'string')
      state.result = new Leaf(state.result, '');
    if (state.result instanceof Leaf && state.result.line === 0) {
      state.result.line = firstLine + state.line;
      state.result.keys = keys;
    }
    last = state.result;
  };
  const options = { schema: SCHEMA, json: true, maxDepth: MAX_DEPTH, listener };
  try {
    return load(text, options);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const line = firstLine + (error.mark?.line ?? 0);
    if (error.reason.includes('maxDepth'))
      throw new LimitProblem(`nested more than ${MAX_DEPTH} levels deep`, line);
    const mistake = pasteMistake(text);
    throw mistake
      ? new SyntaxProblem(mistake.message, firstLine + mistake.linesBefore)
      : new SyntaxProblem(error.reason, line);
  }
}

/** Reads documents that share the limits: those of a stream, or of a directory. */
export class DocumentParser {
  /** The line of each map that has a `kind`. */
  readonly lines = new Map<Fields, number>();
  #keys: Leaf[] = [];
  #line = 0;
  #budget = MAX_ALIAS_GROWTH;
  #documents = 0;
  #values = 0;
  #indentation = 0;

  /** The document's value, in which each alias has its own copy. */
  parse(text: string, firstLine: number): unknown {
    this.#keys = [];
    this.#line = firstLine;
    if (++this.#documents > MAX_DOCUMENTS)
      throw tooMany(MAX_DOCUMENTS, 'documents in all', firstLine);
    // The allowance covers the text without aliases, however dense it is.
    const allowance = text.length * (NODE_SIZE + 1);
    const before = this.#budget;
    this.#budget += allowance;
    const value = this.#build(compose(text, firstLine, this.#keys), 0);
    this.#budget = Math.min(before, this.#budget);
    return value;
  }

  #build(node: unknown, depth: number): unknown {
    this.#spend(node);
    if (depth > ORDINARY_DEPTH) this.#indent(node, depth);
    if (node instanceof Leaf) return node.read(asValue);
    if (depth > MAX_DEPTH)
      throw new LimitProblem(
        `an alias contains itself, or nests more than ${MAX_DEPTH} levels deep`,
        this.#line,
      );
    if (node instanceof List)
      return node.items.map(item => this.#build(item, depth + 1));
    if (isFields(node)) return this.#buildMap(node, depth);
    return node ?? null;
  }

  #buildMap(pairs: Fields, depth: number): Fields {
    const map: Fields = {};
    let firstLine: number | undefined;
    for (const serial of Object.keys(pairs)) {
      const key = this.#keys[Number(serial)];
      if (!key)
        throw new SyntaxProblem(
          'a key is missing or is not text; is this a template that was not rendered?',
          this.#line,
        );
      this.#line = key.line;
      this.#spend(key);
      firstLine ??= key.line;
      const value = this.#build(pairs[serial], depth + 1);
      if (key.isMerge) this.#merge(map, value, key.line);
      else setOwn(map, key.read(asKey), value);
    }
    if (firstLine && 'kind' in map) this.lines.set(map, firstLine);
    return map;
  }

  /** Unlike in the YAML specification, a merge overwrites the keys above it. */
  #merge(map: Fields, value: unknown, line: number): void {
    for (const source of [value].flat().reverse()) {
      if (!isFields(source))
        throw new SyntaxProblem('"<<" takes a map or a list of maps', line);
      for (const key of Object.keys(source)) setOwn(map, key, source[key]);
    }
  }

  #indent(node: unknown, depth: number): void {
    const lines = node instanceof Leaf ? countLines(node.text) + 1 : 1;
    this.#indentation += 2 * depth * lines;
    if (this.#indentation > MAX_INDENTATION)
      throw new LimitProblem(
        `values nested more than ${ORDINARY_DEPTH} levels deep need more than ${MAX_INDENTATION / 1e6} MB of indentation`,
        this.#line,
      );
  }

  #spend(node: unknown): void {
    if (++this.#values > MAX_VALUES)
      throw tooMany(MAX_VALUES, 'keys and values in all', this.#line);
    this.#budget -= NODE_SIZE + (node instanceof Leaf ? node.text.length : 0);
    if (this.#budget < 0)
      throw new LimitProblem(
        `aliases expand to more than ${MAX_ALIAS_GROWTH / 1e6} MB`,
        this.#line,
      );
  }
}

/** The number of line breaks, without a copy of each line. */
export function countLines(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1))
    count++;
  return count;
}
