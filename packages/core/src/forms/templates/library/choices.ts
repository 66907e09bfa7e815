import type { Budget } from '../limits';
import { isTruthy, show } from '../values';
import { booleanOf, builtIn } from './arguments';

const readsAlike = (a: unknown, b: unknown, budget: Budget) =>
  show(a, budget) === show(b, budget);

export const CHOICE_NOTES = [
  builtIn('ternary CONDITION THEN ELSE', ([condition, a, b], budget) =>
    isTruthy(condition, budget) ? a : b,
  ),
  builtIn('boolTernary BOOLEAN THEN ELSE', ([condition, a, b]) =>
    booleanOf(condition) ? a : b,
  ),
  builtIn(
    'eqTernary VALUE TARGET THEN ELSE',
    ([value, target, a, b], budget) =>
      readsAlike(value, target, budget) ? a : b,
  ),
  builtIn('equals A B', ([a, b], budget) => readsAlike(a, b, budget)),
  builtIn('default FALLBACK VALUE', ([fallback, value], budget) =>
    isTruthy(value, budget) ? value : fallback,
  ),
  builtIn('coalesce VALUE...', (values, budget) =>
    values.find(value => isTruthy(value, budget)),
  ),
  builtIn('empty VALUE', ([value], budget) => !isTruthy(value, budget)),
  builtIn('notEmpty VALUE', ([value], budget) => isTruthy(value, budget)),
  builtIn('toBool VALUE', ([value]) => booleanOf(value)),
  builtIn('toString VALUE', ([value], budget) => show(value, budget)),
];
