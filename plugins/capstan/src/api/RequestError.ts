/** The backend answered with an error, or with something unexpected. */
export class RequestError extends Error {
  readonly name = 'RequestError';

  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

/** The feature is switched off in the backend's configuration. Nothing is wrong. */
export class SwitchedOffError extends RequestError {}

/** The status that the backend answered with, if it answered. */
export const statusOf = (error: unknown) =>
  error instanceof RequestError ? error.status : undefined;

export const toError = (thrown: unknown) =>
  thrown instanceof Error ? thrown : new Error(String(thrown));
