import { TEMPLATE_LIMITS } from '../limits';
import { errorAt, Fault, type TemplateError } from '../TemplateError';
import { tokenize, type Token } from './tokenize';

/** A parser's place in the tokens, and how deep it is. */
export class Cursor {
  private readonly tokens: Token[];
  private index = 0;
  private depth = 0;

  constructor(private readonly source: string) {
    this.tokens = tokenize(source);
  }

  peek(ahead = 0): Token {
    return this.tokens[Math.min(this.index + ahead, this.tokens.length - 1)];
  }

  next(): Token {
    const token = this.peek();
    this.index++;
    return token;
  }

  /** Whether a word, a sign or a delimiter is next. */
  sees(text: string, ahead = 0): boolean {
    const token = this.peek(ahead);
    return token.type !== 'text' && token.text === text;
  }

  accept(text: string): boolean {
    const isThere = this.sees(text);
    if (isThere) this.index++;
    return isThere;
  }

  expect(text: string): void {
    if (this.accept(text)) return;
    const token = this.peek();
    throw this.error(token, `expected ${text} but found ${token.text}`);
  }

  error({ at }: { at: number }, reason: string): TemplateError {
    return errorAt(this.source, at, new Fault(reason, 'syntax'));
  }

  nested<T>(parse: () => T): T {
    const { nesting } = TEMPLATE_LIMITS;
    if (++this.depth > nesting) {
      const reason = `blocks and parentheses nest deeper than the limit of ${nesting}`;
      throw errorAt(this.source, this.peek().at, new Fault(reason, 'limit'));
    }
    const result = parse();
    this.depth--;
    return result;
  }
}
