import { z } from 'zod';
import { messageOf, withoutUndefined } from '../../kubernetes';
import { DAYS, parseCron } from '../conditions/clock';
import { COMPARISONS } from '../conditions/comparisons';
import type { Condition } from '../model';
import {
  filled,
  flag,
  list,
  oneOf,
  optional,
  refuse,
  section,
  text,
  trimmed,
} from './syntax';

const ALIASES = new Map([
  ['eq', 'equals'],
  ['ne', 'notEquals'],
  ['greaterThan', 'gt'],
  ['lessThan', 'lt'],
  ['min', 'gte'],
  ['greaterThanOrEqual', 'gte'],
  ['max', 'lte'],
  ['lessThanOrEqual', 'lte'],
]);

const needsNoValue = (operator: string) =>
  /^(exists|notExists|unique|type(?!Of).*)$/.test(operator);

const operand = text.optional();
const operands = z
  .preprocess(it => (Array.isArray(it) ? it.join(',') : it), text)
  .optional();

const OPERATORS = [...COMPARISONS.keys(), 'unique', ...ALIASES.keys()];
const TAKE_LISTS = ['in', 'notIn', 'between', 'notBetween'];
const WITHOUT_SHORTHAND = ['typeOf', 'eq', 'ne'];

/** `gt: 3` is short for `operator: gt` and `value: 3`. */
const shorthands = Object.fromEntries(
  OPERATORS.filter(
    it => !needsNoValue(it) && !WITHOUT_SHORTHAND.includes(it),
  ).map(it => [it, TAKE_LISTS.includes(it) ? operands : operand]),
);

const comparisonKeys = {
  operator: optional(oneOf(OPERATORS)),
  value: operands,
  valueType: optional(
    oneOf(['string', 'int', 'integer', 'float', 'number', 'bool', 'boolean']),
  ),
  exists: flag.optional(),
  notExists: flag.optional(),
  ...shorthands,
};

type Written = z.output<z.ZodObject<typeof comparisonKeys>>;

function comparisonOf(written: Written, context: z.RefinementCtx) {
  const comparisons: Condition['comparisons'] = [];
  const add = (name: string, value = '') =>
    comparisons.push({ operator: ALIASES.get(name) ?? name, value });

  const { operator, value, exists, notExists, valueType } = written;
  if (operator && value === undefined && !needsNoValue(operator))
    refuse(context, `is required with the operator ${operator}`, 'value');
  if (operator || value !== undefined) add(operator ?? 'equals', value);
  if (exists !== undefined) add(exists ? 'exists' : 'notExists');
  if (notExists !== undefined) add(notExists ? 'notExists' : 'exists');
  for (const [key, given] of Object.entries(written))
    if (Object.hasOwn(shorthands, key) && typeof given === 'string')
      add(key, given);
  if (comparisons.length === 0) add('exists');
  return { comparisons, valueType: valueType?.replace('boolean', 'bool') };
}

const timeOfDay = trimmed
  .transform(it => it.padStart(5, '0'))
  .refine(
    it => /^([01]\d|2[0-3]):[0-5]\d$/.test(it),
    'must be a time in UTC such as "09:30"',
  );

const WEEKEND = ['saturday', 'sunday'];

const dayOfWeek = section({
  in: optional(list(oneOf(DAYS))),
  notIn: optional(list(oneOf(DAYS))),
  weekday: optional(flag),
  weekend: optional(flag),
}).transform((days, context): Condition['dayOfWeek'] => {
  if (Object.keys(withoutUndefined(days)).length !== 1)
    return refuse(context, 'needs one of: in, notIn, weekday, weekend');
  if (days.in) return { in: days.in };
  if (days.notIn) return { notIn: days.notIn };
  return (days.weekend ?? !days.weekday) ? { in: WEEKEND } : { notIn: WEEKEND };
});

const cron = filled.superRefine((expression, context) => {
  try {
    // With a colon, Croner would take the expression for a date.
    if (expression.includes(':')) throw new Error('it holds ":"');
    parseCron(expression).nextRun(new Date(0));
  } catch (error) {
    refuse(context, `must be a cron of five fields (${messageOf(error)})`);
  }
});

const duration = trimmed.transform((input, context) => {
  const parts =
    /^(?:(\d{1,3})d)?(?:(\d{1,4})h)?(?:(\d{1,5})m)?(?:(\d{1,6})s)?$/;
  const [, ...counts] = parts.exec(input) ?? [];
  const seconds = [86_400, 3_600, 60, 1].reduce(
    (sum, unit, index) => sum + unit * Number(counts[index] ?? 0),
    0,
  );
  return seconds || refuse(context, 'must be a duration such as 90m or 1d12h');
});

const condition = section({
  field: optional(filled),
  ...comparisonKeys,
  time: optional(
    section({ after: optional(timeOfDay), before: optional(timeOfDay) }).refine(
      it => it.after ?? it.before,
      'needs after or before',
    ),
  ),
  dayOfWeek: optional(dayOfWeek),
  cron: optional(cron),
  duration: optional(duration),
  negate: optional(flag),
}).transform((written, context): Condition => {
  const { time, dayOfWeek: days, cron: ticks, negate, ...rest } = written;
  const { duration: durationSeconds, ...compared } = rest;
  if (durationSeconds && !ticks) refuse(context, 'needs cron', 'duration');
  if (time ?? days ?? ticks) {
    for (const key of Object.keys(withoutUndefined(compared)))
      refuse(context, 'cannot be in one condition with the clock', key);
    const clock = { time, dayOfWeek: days, cron: ticks, durationSeconds };
    return withoutUndefined({ comparisons: [], ...clock, negate });
  }
  const { field } = compared;
  if (!field) refuse(context, 'needs one of: field, time, dayOfWeek, cron');
  const comparison = comparisonOf(compared, context);
  return withoutUndefined({ field, ...comparison, negate });
});

export const guardKeys = {
  when: optional(list(condition)),
  or: optional(list(condition)),
};

export const rule = section({
  field: filled,
  message: filled,
  action: optional(oneOf(['deny', 'warn'])),
  link: optional(filled),
  ...guardKeys,
  ...comparisonKeys,
}).transform((written, context) => {
  const { field, message, action, link, when, or } = written;
  const compared = comparisonOf(written, context);
  return { field, message, action, link, when, or, ...compared };
});

export type Rule = z.output<typeof rule>;
