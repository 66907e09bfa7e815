import { isFields } from '../../kubernetes';
import { BUILT_INS } from './library';
import { requireTextFits, type Budget } from './limits';
import type { Notes } from './model';
import type { Parsed } from './syntax/parse';
import type { Call, Expression, Pipeline, Statement } from './syntax/tree';
import { errorAt, Fault, TemplateError } from './TemplateError';
import {
  describe,
  entriesOf,
  isNil,
  isNumber,
  isTruthy,
  show,
  TextBuilder,
} from './values';

export interface Context {
  notes: Notes;
  budget: Budget;
  missingKey: 'empty' | 'error';
  resource: unknown;
}

type Jump = 'break' | 'continue' | undefined;
type Of<Node, Type> = Extract<Node, { type: Type }>;

/** One run of one template. */
export class Execution {
  private readonly variables: unknown[] = [];
  private readonly budget: Budget;
  private readonly output: TextBuilder;
  /** The offset of what is running, for an error. */
  private at = 0;

  constructor(
    private readonly template: Parsed,
    private readonly context: Context,
  ) {
    this.budget = context.budget;
    this.output = new TextBuilder(this.budget);
  }

  render(data: unknown): string {
    this.variables[0] = data;
    try {
      this.run(this.template.body, data);
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      throw errorAt(this.template.source, this.at, error);
    }
    return this.output.text.trim();
  }

  private step({ at }: { at: number }) {
    this.at = at;
    this.budget.spend();
  }

  private run(body: Statement[], dot: unknown): Jump {
    for (const statement of body) {
      const jump = this.runOne(statement, dot);
      if (jump) return jump;
    }
    return undefined;
  }

  private runOne(statement: Statement, dot: unknown): Jump {
    this.step(statement);
    switch (statement.type) {
      case 'text':
        this.output.add(statement.text);
        return undefined;
      case 'action': {
        const value = this.pipeline(statement.pipeline, dot);
        if (statement.pipeline.slots.length === 0)
          this.output.add(show(value, this.budget));
        return undefined;
      }
      case 'if':
      case 'with':
        for (const { pipeline, body } of statement.branches) {
          const value = this.pipeline(pipeline, dot);
          if (isTruthy(value, this.budget))
            return this.run(body, statement.type === 'with' ? value : dot);
        }
        return this.run(statement.otherwise, dot);
      case 'range':
        return this.range(statement, dot);
      default:
        return statement.type;
    }
  }

  private range(statement: Of<Statement, 'range'>, dot: unknown): Jump {
    const { pipeline, body, otherwise } = statement;
    const { slots } = pipeline;
    const items = this.pipeline(pipeline, dot);
    let isEmpty = true;
    for (const [key, item] of this.itemsOf(items, slots.length)) {
      this.step(statement);
      isEmpty = false;
      if (slots.length === 2) this.variables[slots[0]] = key;
      if (slots.length > 0) this.variables[slots[slots.length - 1]] = item;
      if (this.run(body, item) === 'break') break;
    }
    const jump = isEmpty ? this.run(otherwise, dot) : undefined;
    // As in Go, a break in the else part ends this range, not an outer one.
    return jump === 'break' ? undefined : jump;
  }

  private *itemsOf(items: unknown, variables: number): Iterable<unknown[]> {
    if (Array.isArray(items)) {
      yield* items.entries();
    } else if (isFields(items)) {
      yield* entriesOf(items, this.budget);
    } else if (isNumber(items) && Number.isInteger(Number(items))) {
      if (variables > 1)
        throw new Fault('a range over a number takes one variable');
      for (let index = 0; index < items; index++) yield [index, index];
    } else if (!isNil(items)) {
      throw new Fault(`cannot range over ${describe(items)}`);
    }
  }

  private pipeline({ first, stages, slots }: Pipeline, dot: unknown): unknown {
    let value = this.evaluate(first, dot);
    for (const stage of stages) value = this.call(stage, dot, [value]);
    for (const slot of slots) this.variables[slot] = value;
    return value;
  }

  private evaluate(expression: Expression, dot: unknown): unknown {
    this.step(expression);
    switch (expression.type) {
      case 'constant':
        return expression.value;
      case 'dot':
        return dot;
      case 'variable':
        return this.variables[expression.slot];
      case 'field':
        return this.field(expression, dot);
      case 'call':
        return this.call(expression, dot, []);
      default:
        return this.pipeline(expression.pipeline, dot);
    }
  }

  private field(field: Of<Expression, 'field'>, dot: unknown): unknown {
    const pathTo = (length: number) =>
      [field.prefix, ...field.keys.slice(0, length)].join('.') || '.';
    return field.keys.reduce(
      (parent, key, index) => {
        this.step(field);
        if (!isFields(parent)) {
          const state = isNil(parent) ? 'missing' : describe(parent);
          throw new Fault(
            `cannot read ${pathTo(index + 1)}, as ${pathTo(index)} is ${state}`,
            isNil(parent) ? 'missing' : 'evaluation',
          );
        }
        const value = Object.hasOwn(parent, key) ? parent[key] : undefined;
        if (value === undefined && this.context.missingKey === 'error')
          throw new Fault(`${pathTo(index + 1)} is missing`, 'missing');
        return value;
      },
      this.evaluate(field.of, dot),
    );
  }

  private call(call: Call, dot: unknown, piped: unknown[]): unknown {
    const builtIn = BUILT_INS.get(call.name);
    if (!builtIn || this.context.notes.has(call.name)) return this.note(call);
    const { stopsAt, run } = builtIn;
    const args: unknown[] = [];
    for (const argument of call.args) {
      const value = this.evaluate(argument, dot);
      if (stopsAt !== undefined && isTruthy(value, this.budget) === stopsAt)
        return value;
      args.push(value);
    }
    args.push(...piped);

    this.step(call);
    try {
      args.forEach(value => this.weigh(value));
      return this.weigh(run(args, this.budget));
    } catch (error) {
      if (!(error instanceof Fault) || this.budget.exhausted) throw error;
      throw new Fault(`${call.name}: ${error.message}`, error.kind);
    }
  }

  private weigh(value: unknown): unknown {
    if (typeof value === 'string') {
      requireTextFits(value.length);
      this.budget.spendOnText(value.length);
    }
    return value;
  }

  private note(call: Call): string | boolean {
    this.step(call);
    const { notes, resource } = this.context;
    const template = notes.get(call.name)?.parsed;
    if (!template) throw new Fault(`the note ${call.name} is faulty`);
    try {
      const text = new Execution(template, this.context).render(resource);
      return text === 'true' || text === 'false' ? text === 'true' : text;
    } catch (error) {
      if (!(error instanceof TemplateError)) throw error;
      throw new Fault(`in the note ${call.name}: ${error.reason}`, error.kind);
    }
  }
}
