import { z } from 'zod';
import { isFields } from '../../kubernetes';
import { LIMITS } from '../limits';
import type { NameRule } from '../names';
import { booleanOf, integerOf } from '../values';

// The pieces of the format. They take what people type: `3` for "3", "true"
// for true, and a key with nothing after it for an empty section.

function expected(what: string) {
  return ({ input }: { input?: unknown }) => {
    if (input === undefined) return 'is required';
    const isBareTemplate =
      isFields(input) && Object.keys(input).some(key => key.startsWith('{'));
    return isBareTemplate
      ? `must be ${what}; put quotes around a template`
      : `must be ${what}`;
  };
}

export const text = z.preprocess(
  it => (typeof it === 'number' || typeof it === 'boolean' ? String(it) : it),
  z.string({ error: expected('text') }),
);

export const trimmed = text.transform(it => it.trim());
export const filled = trimmed.refine(it => it !== '', 'must not be empty');

export const flag = z.preprocess(
  it => (typeof it === 'string' ? (booleanOf(it) ?? it) : it),
  z.boolean({ error: expected('true or false') }),
);

export const wholeNumber = z.preprocess(
  it => (typeof it === 'string' ? (integerOf(it) ?? it) : it),
  z.int({ error: expected('a whole number') }),
);

export const named = (rule: NameRule) =>
  trimmed.refine(rule.test, `must be ${rule.expected}`);

export function oneOf<const T extends string>(words: readonly T[]) {
  return trimmed.transform((input, context) => {
    const word = words.find(it => it.toLowerCase() === input.toLowerCase());
    if (word) return word;
    const message = `${JSON.stringify(input)} is not one of: ${words.join(', ')}`;
    return refuse(context, message);
  });
}

export function refuse(
  context: z.RefinementCtx,
  message: string,
  ...path: string[]
): never {
  context.addIssue({ code: 'custom', message, path });
  return z.NEVER;
}

export const optional = <T extends z.ZodType>(schema: T) =>
  z.preprocess(it => it ?? undefined, schema.optional());

export const list = <T extends z.ZodType>(item: T, max: number = LIMITS.list) =>
  z
    .array(item, { error: expected('a list') })
    .max(max, `has more than the limit of ${max} items`);

export function map<T extends z.ZodType>(item: T, keys?: NameRule) {
  return z
    .record(z.string(), item, { error: expected('a map') })
    .superRefine((entries, context) => {
      for (const key of Object.keys(entries))
        if (keys && !keys.test(key))
          refuse(context, `is not a valid key; use ${keys.expected}`, key);
    });
}

/** Any other key is an issue, whose message lists the known ones. */
export function section<T extends z.ZodRawShape>(shape: T) {
  return z.preprocess(
    it => (it === null ? {} : it),
    z.strictObject(shape, {
      error: issue =>
        issue.code === 'unrecognized_keys'
          ? Object.keys(shape).join(', ')
          : expected('a map')(issue),
    }),
  );
}

export const SPEC_PATH: NameRule = {
  test: path =>
    path.split('.').length <= LIMITS.depth &&
    path.split('.').every(key => /^[^\s[\]{}]+$/.test(key)),
  expected: `up to ${LIMITS.depth} keys with "." between them, without spaces or brackets`,
};

/** A path is under `spec`, whether or not it says so. */
export const specPath = (path: string): string[] => [
  'spec',
  ...path.replace(/^spec\./, '').split('.'),
];
