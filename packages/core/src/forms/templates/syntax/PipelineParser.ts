import { Fault } from '../TemplateError';
import type { Cursor } from './Cursor';
import { readCharacter, readNumber, unquote } from './literals';
import type { Token } from './tokenize';
import type { Call, Constant, Expression, Pipeline } from './tree';

const CONSTANTS = new Map<string, Constant>([
  ['true', true],
  ['false', false],
  ['nil', null],
]);

export const KEYWORDS: ReadonlySet<string> = new Set([
  ...'if else end range with break continue define template block'.split(' '),
  ...CONSTANTS.keys(),
]);

const LITERALS: Partial<Record<Token['type'], (text: string) => Constant>> = {
  string: unquote,
  character: readCharacter,
  number: readNumber,
};

export interface CallSite {
  call: Call;
  /** The stage before it in a pipeline. */
  piped?: Expression;
}

export class PipelineParser {
  readonly sites: CallSite[] = [];
  private readonly visible = [{ name: '$', slot: 0 }];
  private slotCount = 1;

  constructor(private readonly cursor: Cursor) {}

  /** The variables that `parse` declares end with it. */
  scoped<T>(parse: () => T): T {
    const outer = this.visible.length;
    const result = parse();
    this.visible.length = outer;
    return result;
  }

  pipeline(closer: '}}' | ')', mostVariables = 1): Pipeline {
    const { cursor } = this;
    const { at } = cursor.peek();
    const variables = this.variables(mostVariables);
    const declares = variables.length > 0 && !cursor.accept('=');
    if (declares) cursor.expect(':=');

    const first = this.command();
    const stages: Call[] = [];
    // Go lets a pipeline end in a bar.
    while (cursor.accept('|') && !cursor.sees(closer)) {
      const piped = stages.at(-1) ?? first;
      const stage = this.command(piped);
      if (stage.type !== 'call')
        throw cursor.error(stage, 'only a function can follow |');
      stages.push(stage);
    }
    cursor.expect(closer);
    const slots = variables.map(variable =>
      declares ? this.declare(variable) : this.slotOf(variable),
    );
    return { at, slots, first, stages };
  }

  private variables(most: number): Token[] {
    const { cursor } = this;
    const isAssignment = [':=', '=', ','].some(sign => cursor.sees(sign, 1));
    if (cursor.peek().type !== 'variable' || !isAssignment) return [];
    const variables: Token[] = [];
    do {
      const token = cursor.next();
      if (token.type !== 'variable' || variables.push(token) > most)
        throw cursor.error(token, 'only range takes a comma, as in $i, $item');
    } while (cursor.accept(','));
    return variables;
  }

  private declare({ text }: Token): number {
    this.visible.push({ name: text, slot: this.slotCount });
    return this.slotCount++;
  }

  private slotOf(token: Token): number {
    const variable = this.visible.findLast(({ name }) => name === token.text);
    if (variable) return variable.slot;
    throw this.cursor.error(token, `the variable ${token.text} is not defined`);
  }

  private command(piped?: Expression): Expression {
    const { cursor } = this;
    const head = this.operand(piped);
    if (head.type === 'constant' && head.value === null)
      throw cursor.error(head, 'nil can only be an argument');
    while (!['|', ')', '}}'].some(text => cursor.sees(text))) {
      const token = cursor.peek();
      if (!token.afterSpace || (token.type === 'sign' && token.text !== '('))
        throw cursor.error(token, `unexpected ${token.text}`);
      if (head.type !== 'call') {
        throw cursor.error(
          token,
          `${token.text} follows a value, but only a function takes arguments, and it comes first`,
        );
      }
      head.args.push(this.operand());
    }
    return head;
  }

  private operand(piped?: Expression): Expression {
    const { cursor } = this;
    const start = cursor.peek();
    const isField = start.type === 'field';
    const of: Expression = isField
      ? { type: 'dot', at: start.at }
      : this.term(piped);
    const keys = isField ? [cursor.next().text.slice(1)] : [];
    while (cursor.peek().type === 'field' && !cursor.peek().afterSpace)
      keys.push(cursor.next().text.slice(1));
    if (keys.length === 0) return of;
    if (of.type === 'constant' || start.type === 'dot')
      throw cursor.error(start, `unexpected . after ${start.text}`);
    const prefix = isField ? '' : start.text.replace('(', '(…)');
    return { type: 'field', at: start.at, of, keys, prefix };
  }

  private term(piped?: Expression): Expression {
    const { cursor } = this;
    const token = cursor.next();
    const { type, text, at } = token;
    if (type === 'dot') return { type, at };
    if (type === 'variable') return { type, at, slot: this.slotOf(token) };
    if (type === 'sign' && text === '(') {
      const pipeline = cursor.nested(() => this.pipeline(')'));
      return { type: 'group', at, pipeline };
    }
    if (type === 'word' && !KEYWORDS.has(text)) {
      const call: Call = { type: 'call', at, name: text, args: [] };
      this.sites.push({ call, piped });
      return call;
    }
    return { type: 'constant', at, value: this.constant(token) };
  }

  private constant(token: Token): Constant {
    const read = LITERALS[token.type] ?? (text => CONSTANTS.get(text));
    let reason = `expected a value but found ${token.text}`;
    try {
      const value = read(token.text);
      if (value !== undefined) return value;
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      reason = error.message;
    }
    throw this.cursor.error(token, reason);
  }
}
