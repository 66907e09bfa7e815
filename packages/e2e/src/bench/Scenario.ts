import type { Lab } from './Lab';

export type Target = { atMost: number } | { atLeast: number };

export interface Figure {
  /** Its name in the table and in the JSON file. */
  key: string;
  value: number;
  target?: Target;
  /** The measurements behind the value, in words. */
  basis: string;
  /** The same as numbers, for the JSON file. */
  samples?: Record<string, number | number[]>;
}

/**
 * A scenario must work alone and after any other. It throws when it cannot
 * measure, and stops whatever it has started.
 */
export interface Scenario {
  name: string;
  /** Keeps `lab.bare()` running, if the scenario before has started it. */
  usesBare?: boolean;
  run(lab: Lab): Promise<Figure[]>;
}
