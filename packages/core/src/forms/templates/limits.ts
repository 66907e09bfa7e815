import { Fault } from './TemplateError';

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
    if (this.exhausted) {
      throw new Fault(
        `the templates take more than the limit of ${this.steps} steps`,
        'limit',
      );
    }
  }

  spendOnText(length: number): void {
    this.spend(Math.floor(length / CHARACTERS_PER_STEP));
  }
}

/** Call this before a text of that length is built. */
export function requireTextFits(length: number): void {
  if (length > TEMPLATE_LIMITS.text) {
    throw new Fault(
      `a text is longer than the limit of ${TEMPLATE_LIMITS.text} characters`,
      'limit',
    );
  }
}
