import {
  Composer,
  CST,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  Lexer,
  LineCounter,
  Parser,
  type Document,
  type Node,
  type SchemaOptions,
  type YAMLError,
  type YAMLMap,
} from 'yaml';
import { excerpt } from '../kubernetes';
import { pasteMistake } from './pasteMistake';
import { QuotingError, unquotedCause } from './quoting';

const MAX_DEPTH = 64;
const MAX_TOKENS = 250_000;
const MAX_DOCUMENTS = 10_000;
const MAX_ANCHORS_AND_ALIASES = 5_000;
const MAX_ALIAS_GROWTH = 10_000_000;
/** Roughly what a value takes in memory, beside its text. */
const NODE_SIZE = 50;

const TOO_DEEP = `nested more than ${MAX_DEPTH} levels deep`;
const tooMany = (limit: number, what: string) =>
  `the file has more than ${limit.toLocaleString('en-US')} ${what}`;

interface Measured {
  node: unknown;
  size: number;
  height: number;
}

/** The syntax trees of one text, whose documents share the limits. */
export class YamlTrees {
  readonly #lines = new LineCounter();
  /** An anchor has no value until its node ends. */
  readonly #anchors = new Map<string, { value?: Measured }>();
  #references = 0;
  #growth = 0;

  constructor(
    private readonly text: string,
    private readonly options: SchemaOptions = {},
  ) {}

  lineOf(node: unknown): number {
    return this.#lines.linePos((isNode(node) && node.range?.[0]) || 0).line;
  }

  /** Each document, with anchored nodes in the place of its aliases. */
  *documents(): Generator<Document> {
    // Without a forced document, an error before the first one would be lost.
    for (const document of this.#composer().compose(this.#tokens(), true)) {
      const [error] = document.errors;
      if (error) throw this.#explain(error);
      this.#anchors.clear();
      this.#inline(document.contents, 0);
      yield document;
    }
  }

  #explain(cause: YAMLError): Error {
    const mistake = pasteMistake(this.text);
    if (mistake)
      return new Error(`line ${mistake.linesBefore + 1}: ${mistake.message}`);
    const { line } = this.#lines.linePos(cause.pos[0]);
    const quoting = excerpt(cause.message, 200);
    return new QuotingError(line, quoting, unquotedCause(cause), { cause });
  }

  #composer(): Composer {
    const composer = new Composer({
      ...this.options,
      uniqueKeys: false,
      merge: true,
      logLevel: 'silent',
    });
    // The composer keeps an Error for every fault and warning, and no option stops that.
    const record: (...fault: unknown[]) => void = Reflect.get(
      composer,
      'onError',
    );
    let hasFailed = false;
    const onError: typeof record = (source, code, message, isWarning) => {
      if (isWarning || hasFailed) return;
      hasFailed = true;
      record(source, code, message);
    };
    Reflect.set(composer, 'onError', onError);
    return composer;
  }

  /** Parses lexeme by lexeme, so that a limit is noticed as soon as it is passed. */
  *#tokens(): Generator<CST.Token> {
    // Joining files leaves a byte order mark at the start of each.
    const text = this.text.replace(/\r\n?/g, '\n').replace(/^\uFEFF/gm, '');
    const parser = new Parser(this.#lines.addNewLine);
    const fault = (message: string) =>
      new Error(`line ${this.#lines.linePos(parser.offset).line}: ${message}`);
    this.#lines.addNewLine(0);
    let [tokens, documents] = [0, 0];
    for (const lexeme of new Lexer().lex(text)) {
      for (const token of parser.next(lexeme)) {
        yield token;
        if (token.type === 'error') return;
      }
      const type = CST.tokenType(lexeme);
      if (type === 'doc-mode' || type === 'doc-start') documents++;
      else if (type !== 'space' && type !== 'scalar' && type !== 'newline')
        tokens++;
      if (parser.stack.length > MAX_DEPTH) throw fault(TOO_DEEP);
      if (tokens + this.#lines.lineStarts.length > MAX_TOKENS)
        throw fault(tooMany(MAX_TOKENS, 'keys, values, marks and lines'));
      if (documents > MAX_DOCUMENTS)
        throw fault(tooMany(MAX_DOCUMENTS, 'documents'));
    }
    yield* parser.end();
  }

  // The library's alias limit counts uses, not size, so it refuses ordinary files and lets large anchors through.
  #inline(node: unknown, depth: number): Measured {
    if (!isNode(node)) return { node, size: NODE_SIZE, height: 0 };
    if (isAlias(node) || node.anchor) this.#references++;
    if (this.#references > MAX_ANCHORS_AND_ALIASES)
      throw this.#fault(
        node,
        tooMany(MAX_ANCHORS_AND_ALIASES, 'anchors and aliases'),
      );
    if (isAlias(node)) return this.#resolve(node, node.source, depth);

    const anchor: { value?: Measured } = {};
    if (node.anchor) this.#anchors.set(node.anchor, anchor);
    const length = isScalar(node) ? (node.source?.length ?? 0) : 0;
    const measured = { node, size: NODE_SIZE + length, height: 0 };
    const inline = (child: unknown) => {
      const inner = this.#inline(child, depth + 1);
      measured.size += inner.size;
      measured.height = Math.max(measured.height, inner.height + 1);
      return inner.node;
    };
    const items: unknown[] = isCollection(node) ? node.items : [];
    items.forEach((item, index) => {
      if (isPair(item))
        [item.key, item.value] = [inline(item.key), inline(item.value)];
      else items[index] = inline(item);
    });
    if (isMap(node)) this.#requireUniqueKeys(node);
    anchor.value = measured;
    return measured;
  }

  // No message quotes the name, which may be a password that starts with "*".
  #resolve(alias: Node, name: string, depth: number): Measured {
    const anchor = this.#anchors.get(name);
    if (!anchor)
      throw this.#fault(
        alias,
        'an alias has no anchor above it; put text that starts with "*" in quotes',
      );
    if (!anchor.value) throw this.#fault(alias, 'an alias contains itself');
    if (depth + anchor.value.height > MAX_DEPTH)
      throw this.#fault(alias, TOO_DEEP);
    this.#growth += anchor.value.size;
    if (this.#growth > MAX_ALIAS_GROWTH)
      throw this.#fault(
        alias,
        `aliases expand to more than ${MAX_ALIAS_GROWTH / 1e6} MB`,
      );
    return anchor.value;
  }

  // The library's own check takes quadratic time.
  #requireUniqueKeys(map: YAMLMap): void {
    const seen = new Set<unknown>();
    for (const { key } of map.items) {
      if (!isScalar(key)) continue;
      if (seen.has(key.value))
        throw new QuotingError(
          this.lineOf(key),
          `the key "${excerpt(String(key.value), 200)}" appears twice`,
          'a key appears twice',
        );
      seen.add(key.value);
    }
  }

  #fault(node: Node, message: string): Error {
    return new Error(`line ${this.lineOf(node)}: ${message}`);
  }
}
