import { Fault } from '../TemplateError';
import { isNil, narrowed } from '../values';
import { builtIn, exactOf, numberOf } from './arguments';

const onNumbers = (usage: string, run: (...numbers: number[]) => number) =>
  builtIn(usage, args => {
    const result = run(...args.map(numberOf));
    // Beyond this, digits would be lost silently.
    if (Math.abs(result) <= Number.MAX_SAFE_INTEGER) return result;
    throw new Fault('the result is too large to be exact');
  });

function divisor(number: number): number {
  if (number === 0) throw new Fault('division by zero');
  return number;
}

export const NUMBER_NOTES = [
  onNumbers('add A B', (a, b) => a + b),
  onNumbers('sub A B', (a, b) => a - b),
  onNumbers('mul A B', (a, b) => a * b),
  onNumbers('div A B', (a, b) => a / divisor(b)),
  onNumbers('mod A B', (a, b) => a % divisor(b)),
  onNumbers('min A B', Math.min),
  onNumbers('max A B', Math.max),
  onNumbers('abs NUMBER', Math.abs),
  onNumbers('clamp NUMBER LOW HIGH', (number, low, high) => {
    if (low > high) throw new Fault(`LOW (${low}) is above HIGH (${high})`);
    return Math.min(Math.max(number, low), high);
  }),
  builtIn('toInt VALUE', ([value]) => {
    if (isNil(value) || value === '') return 0;
    if (typeof value === 'boolean') return Number(value);
    const exact = exactOf(value);
    return exact === undefined ? Math.trunc(numberOf(value)) : narrowed(exact);
  }),
];
