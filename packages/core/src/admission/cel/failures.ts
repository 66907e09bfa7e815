// These are thrown, but are not Errors: a loop can absorb a million of them,
// and recording a stack for each would take seconds.

/** An error that the API server would meet too, in its words where they are known. */
export class CelError {
  constructor(readonly message: string) {}
}

/** The result depends on something that only the cluster knows. */
export class Unknown {
  constructor(readonly reason: string) {}
}

/** Ends an expression: `&&`, `||`, `all` and `exists` do not absorb it. */
export class Cancelled {
  constructor(readonly failure: CelError | Unknown) {}
}

export type Failure = CelError | Unknown;

export function isFailure(thrown: unknown): thrown is Failure {
  return thrown instanceof CelError || thrown instanceof Unknown;
}

export function fail(message: string): never {
  throw new CelError(message);
}

export function noOverload(): never {
  return fail('no such overload');
}

/** Gives a failure as a value, so that the caller may absorb it. */
export function attempt<T>(compute: () => T): T | Failure {
  try {
    return compute();
  } catch (thrown) {
    if (isFailure(thrown)) return thrown;
    throw thrown;
  }
}
