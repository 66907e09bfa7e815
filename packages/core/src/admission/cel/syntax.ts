import { Environment, ParseError, type ASTNode } from '@marcbachmann/cel-js';

// cel-js gives the syntax tree. Its evaluator is not used, since it cannot be
// given RE2, a cost limit, unknown values or Kubernetes' looser typing.

const MAX_LENGTH = 100_000;
const MAX_REPAIRS = 100;
const RELATIONS = ['<', '<=', '>', '>=', 'in'];

/** The expression is not one that this version can compile. */
export class CompileError extends Error {}

export interface Syntax {
  root: ASTNode;
  /** Whether a `?` marks the list item or map key that starts in this range. */
  isMarkedOptional(from: number, to: number): boolean;
}

let environment: Environment | undefined;

function placeOf(source: string, offset: number): string {
  const lines = source.slice(0, offset).split('\n');
  return `${lines.length}:${lines[lines.length - 1].length + 1}`;
}

/**
 * cel-js lacks `[?item]`, `{?key: value}` and `.5`. Where it stops at one of
 * them, the spot is rewritten and it tries again.
 */
export function parseExpression(expression: string): Syntax {
  if (expression.length > MAX_LENGTH)
    throw new CompileError(`it is longer than ${MAX_LENGTH} characters`);
  environment ??= new Environment({
    enableOptionalTypes: true,
    limits: { maxListElements: MAX_LENGTH, maxMapEntries: MAX_LENGTH },
  });
  const marks: number[] = [];
  let source = expression;
  for (let repairs = 0; ; repairs++) {
    try {
      return {
        root: environment.parse(source).ast,
        isMarkedOptional: (from, to) =>
          marks.some(mark => mark >= from && mark < to),
      };
    } catch (error) {
      if (!(error instanceof ParseError)) throw error;
      const at = error.range?.start ?? 0;
      const [before, rest] = [source.slice(0, at), source.slice(at)];
      const mayRepair =
        error.code === 'unexpected_token' && repairs < MAX_REPAIRS;
      if (mayRepair && rest[0] === '?' && /[[{,]$/.test(before.trimEnd())) {
        marks.push(at);
        source = `${before} ${rest.slice(1)}`;
      } else if (mayRepair && /^\.\d/.test(rest)) {
        source = `${before}0${rest}`;
      } else {
        throw new CompileError(
          `syntax error at ${placeOf(source, at)}: ${error.summary}`,
        );
      }
    }
  }
}

/** cel-js keeps one byte of each letter in a bytes literal, where CEL has its UTF-8. */
export function bytesOf({ input, start, end }: ASTNode): Uint8Array {
  const escaped = input
    .slice(start, end)
    .replace(/\P{ASCII}+/gu, run =>
      encodeURIComponent(run.toWellFormed()).replaceAll('%', '\\x'),
    );
  return parseExpression(escaped).root.args as Uint8Array;
}

/** cel-js reads `a == b in c` as `a == (b in c)`. In CEL it is `(a == b) in c`. */
export function needsRegrouping(node: ASTNode): boolean {
  if (node.op !== '==' && node.op !== '!=') return false;
  const [left, right] = node.args;
  return (
    RELATIONS.includes(right.op) &&
    !node.input.slice(left.end, right.start).includes('(')
  );
}
