import { NotFoundError } from '@backstage/errors';

class SwitchedOffError extends NotFoundError {
  /** Sent in the answer, so that pages can tell a disabled feature from a failure. */
  readonly switchedOff = true;
}

/**
 * Answers in place of a feature's routes.
 *
 * @param subject - In the plural: "Operators".
 * @param features - The keys under `capstan` that must all be enabled.
 */
export function switchedOff(subject: string, features: string[]): () => never {
  const keys = features.map(key => `capstan.${key}.enabled`).join(' and ');
  return () => {
    throw new SwitchedOffError(`${subject} are switched off; see ${keys}.`);
  };
}
