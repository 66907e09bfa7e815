import type { FormViolation } from '@capstan-gitops/backstage-plugin-capstan-common';
import { isError } from '@capstan-gitops/core/forms';

/** The 422 of a form. */
export class InvalidEntryError extends Error {
  override name = 'InvalidEntryError';

  /** Errors come first, as the message repeats the first violation. */
  readonly violations: FormViolation[];

  constructor(violations: FormViolation[]) {
    const errors = violations.filter(isError);
    super(errors[0]?.message);
    this.violations = [...errors, ...violations.filter(it => !isError(it))];
  }
}

export const rejection = (message: string): FormViolation => ({
  field: 'spec',
  message,
  severity: 'error',
});
