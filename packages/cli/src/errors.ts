export const EXIT = {
  ok: 0,
  /** The input was understood, and breaks a rule. */
  violation: 1,
  /** The command could not do its job. */
  error: 2,
} as const;

export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** A failure that its message explains, so it is printed without a stack. */
export class CliError extends Error {
  constructor(
    message: string,
    readonly exitCode: ExitCode = EXIT.error,
  ) {
    super(message);
  }
}

/** A wrong command line. It is printed with a pointer to `--help`. */
export class UsageError extends CliError {}

// Argo CD shows an error in one condition of the Application.
const MAX_LINES_SHOWN = 20;

export function firstFew(heading: string, lines: string[]): string {
  const hidden = lines.length - MAX_LINES_SHOWN;
  const rest = hidden > 0 ? [`… and ${hidden} more`] : [];
  return [heading, ...lines.slice(0, MAX_LINES_SHOWN), ...rest].join('\n');
}

/** Throws the heading and the first few faults, if there are any. */
export function failOn(faults: string[], heading: string, code?: ExitCode) {
  if (faults.length > 0) throw new CliError(firstFew(heading, faults), code);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
