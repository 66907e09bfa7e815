import { identityOf } from '../../kubernetes';
import type { Condition, Guard } from '../model';
import { Evaluation, type Scope } from '../Scope';
import { isEmpty, textOf } from '../values';
import { clockHolds, readsClock } from './clock';
import { COMPARISONS, NUMERIC } from './comparisons';

const HOLD_WHEN_MISSING = ['notExists', 'notEquals'];

function isUnique(field: string, value: unknown, scope: Scope): boolean {
  const { templates, fields, context } = scope.evaluation;
  if (!context.instances) throw new Error('the other instances are not known');
  const own = identityOf(scope.data);
  return context.instances.every(instance => {
    const { name, namespace } = identityOf(instance);
    if (name === own.name && namespace === own.namespace) return true;
    try {
      const other = new Evaluation(templates, fields, {}).scope(instance);
      return textOf(other.read(field)) !== textOf(value);
    } catch {
      // One bad instance must not block all the others.
      return true;
    }
  });
}

/** `undefined` if an operand is no valid pattern or bound. */
function compare(
  { field = '', comparisons, valueType }: Condition,
  scope: Scope,
  role: 'rule' | 'condition',
): boolean | undefined {
  const value = scope.read(field);
  const results = comparisons.map(({ operator, value: source }) => {
    const operand = scope.render(source);
    const isZero =
      role === 'condition' && isEmpty(value) && NUMERIC.has(operator);
    const result =
      operator === 'unique'
        ? isUnique(field, value, scope)
        : COMPARISONS.get(operator)?.(isZero ? 0 : value, operand, valueType);
    const isMissing =
      value === undefined || (value === null && operator !== 'typeNull');
    if (result === undefined || role === 'condition' || !isMissing)
      return result;
    return HOLD_WHEN_MISSING.includes(operator);
  });
  if (results.includes(false)) return false;
  return results.includes(undefined) ? undefined : true;
}

function holds(condition: Condition, scope: Scope): boolean {
  const { now } = scope.evaluation.context;
  let result: boolean;
  if (!readsClock(condition))
    result = compare(condition, scope, 'condition') ?? false;
  else if (now) result = clockHolds(condition, now);
  else throw new Error('the time is not known');
  return result !== Boolean(condition.negate);
}

export function guardHolds({ when, or }: Guard, scope: Scope): boolean {
  const test = (condition: Condition) => holds(condition, scope);
  return (when ?? []).every(test) && (!or?.length || or.some(test));
}

export const ruleHolds = (rule: Condition, scope: Scope): boolean =>
  compare(rule, scope, 'rule') ?? true;
