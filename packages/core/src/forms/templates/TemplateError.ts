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

/** Stops a template that passes a limit. `what` goes before "the limit of". */
export const pastLimit = (what: string, limit: number | string) =>
  new Fault(`${what} the limit of ${limit}`, 'limit');

export function errorAt(source: string, offset: number, fault: Fault) {
  const lines = source.slice(0, offset).split('\n');
  const column = [...lines[lines.length - 1]].length + 1;
  return new TemplateError(fault.kind, fault.message, lines.length, column);
}
