export type Constant = string | number | bigint | boolean | null;

/** `at` is an offset in the source. A variable is a numbered slot, and `$` is slot 0. */
export type Expression = { at: number } & (
  | { type: 'constant'; value: Constant }
  | { type: 'dot' }
  | { type: 'variable'; slot: number }
  | { type: 'field'; of: Expression; keys: string[]; prefix: string }
  | { type: 'call'; name: string; args: Expression[] }
  | { type: 'group'; pipeline: Pipeline }
);

export type Call = Extract<Expression, { type: 'call' }>;

export interface Pipeline {
  at: number;
  /** The variables that take the result. */
  slots: number[];
  first: Expression;
  /** Each takes the value before it as its last argument. */
  stages: Call[];
}

export interface Branch {
  pipeline: Pipeline;
  body: Statement[];
}

export type Statement = { at: number } & (
  | { type: 'text'; text: string }
  | { type: 'action'; pipeline: Pipeline }
  | { type: 'if' | 'with'; branches: Branch[]; otherwise: Statement[] }
  | ({ type: 'range'; otherwise: Statement[] } & Branch)
  | { type: 'break' | 'continue' }
);
