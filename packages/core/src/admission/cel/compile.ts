import type { ASTNode } from '@marcbachmann/cel-js';
import { fitsInt } from '../../go';
import { access, accessIfPresent, hasField } from './access';
import { fail, noOverload } from './failures';
import { findFunction, TYPE_NAMES } from './library';
import { bool, decide, MACROS, type Body } from './macros';
import type { Meter } from './Meter';
import {
  bytesOf,
  CompileError,
  needsRegrouping,
  parseExpression,
  type Syntax,
} from './syntax';
import {
  Boxed,
  CelMap,
  isBoxed,
  keyOf,
  uint,
  type Key,
  type Value,
} from './values';

/** What an expression runs against. */
interface Frame {
  meter: Meter;
  /** Reads one of the names that the expression was compiled with. */
  read(name: string): Value;
  /** The values of the macros' variables, outermost first. */
  locals: Value[];
}

export type Program = (frame: Frame) => Value;

type Node<Op> = Extract<ASTNode, { op: Op }>;

interface Scope {
  syntax: Syntax;
  globals: ReadonlySet<string>;
  locals: string[];
}

function constant(value: Value): Program {
  return () => value;
}

/** Reading a name, a field or an item costs 1. */
function lookup(read: Program): Program {
  return frame => {
    frame.meter.charge(1);
    return read(frame);
  };
}

function intLiteral(value: bigint): bigint {
  if (fitsInt(value)) return value;
  throw new CompileError(`${value} is too large for an int`);
}

function literal(node: Node<'value'>): Value {
  const value = node.args;
  if (typeof value === 'bigint') return intLiteral(value);
  if (typeof value !== 'object' || value === null) return value;
  return 'length' in value ? bytesOf(node) : uint(BigInt(value.valueOf()));
}

/** `a.b.c` as one name, unless `a` is a macro's variable. */
function dottedName(node: ASTNode, scope: Scope): string | undefined {
  if (node.op === 'id')
    return scope.locals.includes(node.args) ? undefined : node.args;
  if (node.op !== '.') return undefined;
  const prefix = dottedName(node.args[0], scope);
  return prefix && `${prefix}.${node.args[1]}`;
}

function named(name: string | undefined, scope: Scope): Program | undefined {
  if (name === undefined) return undefined;
  if (TYPE_NAMES.has(name)) return constant(new Boxed('type', name));
  return scope.globals.has(name)
    ? lookup(frame => frame.read(name))
    : undefined;
}

function identifier(name: string, scope: Scope): Program {
  const slot = scope.locals.lastIndexOf(name);
  const program =
    slot >= 0 ? lookup(frame => frame.locals[slot]) : named(name, scope);
  if (!program) throw new CompileError(`undeclared reference to '${name}'`);
  return program;
}

const selection = (read: typeof access, from: Program, index: Program) =>
  lookup(frame => read(from(frame), index(frame)));

function call(name: string, isMethod: boolean, args: Program[]): Program {
  const run = findFunction(name, isMethod, args.length);
  if (!run) {
    const count = args.length - Number(isMethod);
    throw new CompileError(
      `there is no ${isMethod ? 'method' : 'function'} '${name}' with ${count} argument${count === 1 ? '' : 's'}`,
    );
  }
  const valuesIn = (frame: Frame) => args.map(arg => arg(frame));
  return frame => run(valuesIn(frame), frame.meter);
}

function macro(node: Node<'rcall'>, scope: Scope): Program | undefined {
  const [name, receiver, args] = node.args;
  const found = MACROS.find(
    it => it.name === name && it.variables + it.bodies === args.length,
  );
  if (!found) return undefined;
  const variables = args.slice(0, found.variables).map(arg => {
    if (arg.op === 'id') return arg.args;
    throw new CompileError(`a variable of ${name}() must be a simple name`);
  });
  const slot = scope.locals.length;
  const inner = { ...scope, locals: [...scope.locals, ...variables] };
  const target = build(receiver, scope);
  const programs = args.slice(found.variables).map(arg => build(arg, inner));
  return frame => {
    const bodies = programs.map((program): Body => (first, second) => {
      frame.locals[slot] = first;
      frame.locals[slot + 1] = second;
      return program(frame);
    });
    return found.run(target(frame), bodies, frame.meter);
  };
}

function methodCall(node: Node<'rcall'>, scope: Scope): Program {
  const expanded = macro(node, scope);
  if (expanded) return expanded;
  const [name, receiver, argNodes] = node.args;
  const args = argNodes.map(arg => build(arg, scope));
  const qualified = receiver.op === 'id' && `${receiver.args}.${name}`;
  if (qualified && findFunction(qualified, false, args.length))
    return call(qualified, false, args);
  const target = build(receiver, scope);
  if ((name !== 'or' && name !== 'orValue') || args.length !== 1)
    return call(name, true, [target, ...args]);
  // The alternative is evaluated only if it is needed.
  return frame => {
    const value = target(frame);
    if (!isBoxed(value, 'optional')) return noOverload();
    if (value.payload === undefined) return args[0](frame);
    return name === 'or' ? value : value.payload;
  };
}

function presenceTest([field, ...rest]: ASTNode[], scope: Scope): Program {
  if (field?.op !== '.' || rest.length > 0)
    throw new CompileError('has() takes one field, as in has(object.spec)');
  if (named(dottedName(field, scope), scope)) return constant(true);
  const container = build(field.args[0], scope);
  return frame => hasField(container(frame), field.args[1]);
}

/** An item of a list or map literal, which gives `undefined` if it is to be left out. */
function item(node: ASTNode, isOptional: boolean, scope: Scope) {
  const program = build(node, scope);
  return (frame: Frame): Value | undefined => {
    const value = program(frame);
    if (!isOptional) return value;
    return isBoxed(value, 'optional') ? value.payload : noOverload();
  };
}

function list({ args, start }: Node<'list'>, scope: Scope): Program {
  const { isMarkedOptional } = scope.syntax;
  const items = args.map((arg, at) =>
    item(arg, isMarkedOptional(args[at - 1]?.end ?? start, arg.start), scope),
  );
  const evaluate = (frame: Frame) =>
    items.map(read => read(frame)).filter(value => value !== undefined);
  // The server builds a constant list once, and charges nothing for it.
  const isConstant = args.every(arg => arg.op === 'value');
  let built: Value | undefined;
  return frame => {
    if (isConstant) return (built ??= evaluate(frame));
    frame.meter.charge(10);
    return evaluate(frame);
  };
}

function map({ args, start }: Node<'map'>, scope: Scope): Program {
  const { isMarkedOptional } = scope.syntax;
  const entries = args.map(([key, value], at) => {
    const marked = isMarkedOptional(args[at - 1]?.[1].end ?? start, key.start);
    return { key: build(key, scope), value: item(value, marked, scope) };
  });
  const isConstant = args.flat().every(arg => arg.op === 'value');
  return frame => {
    frame.meter.charge(isConstant ? 0 : 30);
    const result = new Map<Key, Value>();
    for (const entry of entries) {
      const key = keyOf(entry.key(frame)) ?? fail('unsupported key type');
      const value = entry.value(frame);
      if (value === undefined) result.delete(key);
      else result.set(key, value);
    }
    return new CelMap(result);
  };
}

function logic(node: Node<'&&' | '||'>, scope: Scope): Program {
  // A long chain is flattened, so that it does not deepen the stack.
  const operands: Program[] = [];
  let rest: ASTNode = node;
  for (; rest.op === node.op; rest = rest.args[0])
    operands.push(build(rest.args[1], scope));
  operands.push(build(rest, scope));
  operands.reverse();
  return frame => decide(node.op === '||', operands, run => run(frame));
}

function translate(node: ASTNode, scope: Scope): Program {
  const sub = (child: ASTNode) => build(child, scope);
  switch (node.op) {
    case 'value':
      return constant(literal(node));
    case 'id':
      return identifier(node.args, scope);
    case '.':
      return (
        named(dottedName(node, scope), scope) ??
        selection(access, sub(node.args[0]), constant(node.args[1]))
      );
    case '.?':
      return selection(
        accessIfPresent,
        sub(node.args[0]),
        constant(node.args[1]),
      );
    case '[]':
      return selection(access, sub(node.args[0]), sub(node.args[1]));
    case '[?]':
      return selection(accessIfPresent, sub(node.args[0]), sub(node.args[1]));
    case 'call':
      return node.args[0] === 'has'
        ? presenceTest(node.args[1], scope)
        : call(node.args[0], false, node.args[1].map(sub));
    case 'rcall':
      return methodCall(node, scope);
    case 'list':
      return list(node, scope);
    case 'map':
      return map(node, scope);
    case '?:': {
      const [test, yes, no] = node.args.map(sub);
      return frame => (bool(test(frame)) ? yes(frame) : no(frame));
    }
    case '&&':
    case '||':
      return logic(node, scope);
    case '-_':
      // The least int has no positive counterpart to negate.
      if (node.args.op === 'value' && typeof node.args.args === 'bigint')
        return constant(intLiteral(-node.args.args));
      return call(node.op, false, [sub(node.args)]);
    case '!_':
      return call(node.op, false, [sub(node.args)]);
    default: {
      if (!needsRegrouping(node))
        return call(node.op, false, node.args.map(sub));
      const [left, right] = node.args as [ASTNode, Node<'in'>];
      const first = call(node.op, false, [sub(left), sub(right.args[0])]);
      return call(right.op, false, [first, sub(right.args[1])]);
    }
  }
}

function build(node: ASTNode, scope: Scope): Program {
  const program = translate(node, scope);
  return frame => {
    frame.meter.spend(1);
    return program(frame);
  };
}

/**
 * Compiles an expression that may read the given names, such as `object` and
 * `variables.replicas`. Types are checked as it runs.
 */
export function compile(
  expression: string,
  globals: ReadonlySet<string>,
): Program {
  try {
    const syntax = parseExpression(expression);
    return build(syntax.root, { syntax, globals, locals: [] });
  } catch (error) {
    if (error instanceof CompileError) throw error;
    // A long run of operators overflows the stack.
    throw new CompileError('it is nested too deeply', { cause: error });
  }
}
