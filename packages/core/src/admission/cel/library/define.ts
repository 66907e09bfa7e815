import type { Meter } from '../Meter';
import type { Arguments, Value } from '../values';

export type Parameter = keyof Arguments;

export interface Overload {
  name: string;
  /** Whether the first parameter is written before the dot. */
  isMethod: boolean;
  parameters: readonly Parameter[];
  run(...args: unknown[]): Value;
}

type Handler<P extends readonly Parameter[]> = (
  ...args: [...{ [K in keyof P]: Arguments[P[K]] }, Meter]
) => Value;

function definer(isMethod: boolean) {
  return <const P extends readonly Parameter[]>(
    name: string,
    parameters: P,
    run: Handler<P>,
  ): Overload => ({
    name,
    isMethod,
    parameters,
    // The dispatcher has checked each argument against `parameters`.
    run: run as Overload['run'],
  });
}

export const func = definer(false);
export const method = definer(true);
