import type { Budget } from './limits';
import type { Parsed } from './syntax/parse';

export interface RenderOptions {
  /** What an absent key gives. Default: `empty`. An absent parent always fails. */
  missingKey?: 'empty' | 'error';
  /** Default: a fresh one. */
  budget?: Budget;
  /** What own notes see as `.`. Default: the template's data. */
  resource?: unknown;
}

export type Literal = string | number | boolean | null;

export interface TemplateCall {
  name: string;
  /** In order, with a piped value last. `undefined` where it is no literal. */
  args: (Literal | undefined)[];
}

export interface Template {
  /** The calls written in this template, not those inside own notes. */
  readonly calls: readonly TemplateCall[];
  /** Gives the trimmed output, or throws a `TemplateError`. */
  render(data: unknown, options?: RenderOptions): string;
}

export interface NoteDefinition {
  name: string;
  expression: string;
  description?: string;
  shadow?: boolean;
}

export interface NoteProblem {
  /** The position in the list of definitions. */
  index: number;
  key: 'name' | 'expression';
  message: string;
}

export interface Note {
  calls: readonly TemplateCall[];
  /** Absent if the note is faulty. */
  parsed?: Parsed;
}

/** The user's own notes, by name. */
export type Notes = ReadonlyMap<string, Note>;
