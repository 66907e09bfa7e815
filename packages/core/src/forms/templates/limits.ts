import { pastLimit } from './TemplateError';

export const TEMPLATE_LIMITS = {
  /** Characters in one template. */
  source: 65_536,
  /** Characters in the output, and in any string on the way to it. */
  text: 1_048_576,
  /** Blocks and parentheses inside each other, and levels of a printed value. */
  nesting: 50,
  /** Own notes that call each other in a chain. */
  noteDepth: 16,
  /** A width or precision in `printf`. */
  width: 1_000,
  /** The default size of a {@link Budget}. */
  steps: 500_000,
} as const;

const CHARACTERS_PER_STEP = 16;

/**
 * Bounds time by counting work, so that a template passes or fails alike on
 * every machine. Share one between all the templates of one evaluation.
 */
export class Budget {
  private spent = 0;

  constructor(private readonly steps: number = TEMPLATE_LIMITS.steps) {}

  get exhausted(): boolean {
    return this.spent > this.steps;
  }

  spend(steps = 1): void {
    this.spent += steps;
    if (this.exhausted)
      throw pastLimit('the templates take more than', `${this.steps} steps`);
  }

  spendOnText(length: number): void {
    this.spend(Math.floor(length / CHARACTERS_PER_STEP));
  }
}

/** Call this before a text of that length is built. */
export function requireTextFits(length: number): void {
  const { text } = TEMPLATE_LIMITS;
  if (length > text)
    throw pastLimit('a text is longer than', `${text} characters`);
}
