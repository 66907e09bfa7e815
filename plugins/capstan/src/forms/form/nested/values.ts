import type {
  FormValuePath,
  FormValues,
  FormValueSchema,
} from '@capstan-gitops/backstage-plugin-capstan-common';

export const isObject = (value: unknown): value is FormValues =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const memberOf = (value: unknown, key: string): unknown =>
  isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;

const keysOf = (...values: unknown[]) => [
  ...new Set(values.filter(isObject).flatMap(Object.keys)),
];

const objectOf = (entries: (readonly [string, unknown])[]): FormValues =>
  Object.fromEntries(entries.filter(([, value]) => value !== undefined));

/** A copy in which the key keeps its place. `undefined` removes it. */
export const withMember = (object: unknown, key: string, value: unknown) =>
  objectOf([
    ...new Map(Object.entries(isObject(object) ? object : {})).set(key, value),
  ]);

/** The text may come from the URL. */
export function parseNested(entry: string | boolean): FormValues {
  try {
    const value: unknown = JSON.parse(String(entry));
    return isObject(value) ? value : {};
  } catch {
    return {};
  }
}

function isSameBy(
  a: unknown,
  b: unknown,
  leaves: (a: unknown, b: unknown) => boolean,
): boolean {
  if (Array.isArray(a) && Array.isArray(b))
    return (
      a.length === b.length && a.every((it, at) => isSameBy(it, b[at], leaves))
    );
  return isObject(a) && isObject(b)
    ? keysOf(a, b).every(key =>
        isSameBy(memberOf(a, key), memberOf(b, key), leaves),
      )
    : leaves(a, b);
}

const isSame = (a: unknown, b: unknown) => isSameBy(a, b, Object.is);

/** A number is entered as text, and stored as a number. */
export const isSameAnswer = (a: unknown, b: unknown) =>
  isSameBy(
    a,
    b,
    (x, y) => x === y || (typeof x !== 'object' && `${x}` === `${y}`),
  );

const propertyOf = (schema: FormValueSchema | undefined, key: unknown) =>
  schema?.properties?.find(it => it.key === key);

/** What an edit sends: the members that differ, and each changed list as a whole. */
export function patchOf(
  schema: FormValueSchema | undefined,
  before: unknown,
  after: unknown,
): unknown {
  if (!isObject(before) || !isObject(after)) return after;
  return objectOf(
    keysOf(before, after).map(key => {
      const [old, value] = [memberOf(before, key), memberOf(after, key)];
      const property = propertyOf(schema, key);
      if (isSame(old, value)) return [key, undefined];
      if (value === undefined) return [key, property?.nullable ? '' : null];
      return [key, patchOf(property ?? schema?.values, old, value)];
    }),
  );
}

interface Merged {
  value: unknown;
  clashes: { path: FormValuePath; theirs: unknown; yours: unknown }[];
}

/** Puts your changes on top of theirs. A list is one value. */
export function mergeValues(
  before: unknown,
  theirs: unknown,
  yours: unknown,
  path: FormValuePath = [],
): Merged {
  if (isSame(before, yours)) return { value: theirs, clashes: [] };
  if (isSame(before, theirs) || isSameAnswer(theirs, yours))
    return { value: yours, clashes: [] };
  if (!isObject(theirs) || !isObject(yours))
    return { value: yours, clashes: [{ path, theirs, yours }] };
  const members = keysOf(theirs, yours).map(key => {
    const [old, their, your] = [before, theirs, yours].map(it =>
      memberOf(it, key),
    );
    return { key, ...mergeValues(old, their, your, [...path, key]) };
  });
  return {
    value: objectOf(members.map(it => [it.key, it.value])),
    clashes: members.flatMap(it => it.clashes),
  };
}

/** Each scalar, and each list or object that is empty. */
export function leavesOf(
  value: unknown,
  path: FormValuePath = [],
): { path: FormValuePath; value: unknown }[] {
  const entries: [string | number, unknown][] = Array.isArray(value)
    ? [...value.entries()]
    : keysOf(value).map(key => [key, memberOf(value, key)]);
  return entries.length > 0 || path.length === 0
    ? entries.flatMap(([step, inner]) => leavesOf(inner, [...path, step]))
    : [{ path, value }];
}

/** Such as "Users 2 › Name". */
export function labelsOf(root: FormValueSchema, path: FormValuePath): string {
  let schema: FormValueSchema | undefined = root;
  let text = '';
  for (const step of path) {
    const property = propertyOf(schema, step);
    if (typeof step === 'number') text += ` ${step + 1}`;
    else text += `${text && ' › '}${property?.label ?? step}`;
    schema = property ?? schema?.items ?? schema?.values;
  }
  return text;
}

/** What a new item or entry holds. A scalar's is refused until it is filled in. */
export function blankOf({ type }: FormValueSchema, isItem: boolean): unknown {
  if (type === 'object') return {};
  if (type === 'array') return [];
  return isItem && type !== 'any' ? null : '';
}
