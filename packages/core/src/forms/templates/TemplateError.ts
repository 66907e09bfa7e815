/** `missing`: a key or its parent is absent. `limit`: too long, large or deep. */
export type TemplateFailure = 'syntax' | 'evaluation' | 'missing' | 'limit';

export class TemplateError extends Error {
  override readonly name = 'TemplateError';

  constructor(
    readonly kind: TemplateFailure,
    /** The cause, without its place. `message` has both. */
    readonly reason: string,
    /** Within the template, from 1. */
    readonly line: number,
    readonly column: number,
  ) {
    super(`line ${line}, column ${column} of the template: ${reason}`);
  }
}

/** Thrown by code that does not know where in a template it runs. */
export class Fault extends Error {
  constructor(
    message: string,
    readonly kind: TemplateFailure = 'evaluation',
  ) {
    super(message);
  }
}

/** Counts on from an earlier position, if one is known. */
export function positionOf(
  source: string,
  offset: number,
  from = { offset: 0, line: 1, column: 1 },
) {
  let { line, column } = from;
  for (const character of source.slice(from.offset, offset)) {
    if (character === '\n') line++;
    column = character === '\n' ? 1 : column + 1;
  }
  return { offset, line, column };
}

export function errorAt(source: string, offset: number, fault: Fault) {
  const { line, column } = positionOf(source, offset);
  return new TemplateError(fault.kind, fault.message, line, column);
}
