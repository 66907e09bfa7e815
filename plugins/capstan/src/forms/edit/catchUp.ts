import type { FormValues } from '@capstan-gitops/backstage-plugin-capstan-common';
import { firstEntry, isChanged } from '../form/answers';
import type { Entry, Input, Typed } from '../form/inputs';
import {
  isSameAnswer,
  labelsOf,
  mergeValues,
  parseNested,
  patchOf,
} from '../form/nested/values';

/** A field that the user and someone else have set to different values. */
export interface Clash {
  key: string;
  label: string;
  theirs: Entry;
  yours: Entry;
  /** What the whole input holds, of which `yours` may be one value. */
  entry: Entry;
}

/**
 * Moves a user's changes onto a newer version of their resource.
 * `unconfirmed` is what they tried to save before, without getting an answer.
 */
export function catchUp(
  inputs: Input[],
  typed: Typed,
  versions: { before: FormValues; after: FormValues; unconfirmed?: FormValues },
) {
  const { before, after, unconfirmed } = versions;
  const moved = inputs.filter(
    input => firstEntry(input, before) !== firstEntry(input, after),
  );
  const isSaved = (input: Input) => {
    const { key, schema } = input;
    if (!unconfirmed || !Object.hasOwn(unconfirmed, key)) return false;
    return schema
      ? isSameAnswer(patchOf(schema, before[key], after[key]), unconfirmed[key])
      : firstEntry(input, unconfirmed) === firstEntry(input, after);
  };
  const own = moved.filter(isSaved);
  // Reverting a value that the user's own save changed counts as a change.
  const changed = inputs.filter(
    input => isChanged(input, before, typed) || own.includes(input),
  );
  const kept = new Map(
    [...typed].filter(([key]) => changed.some(it => it.key === key)),
  );
  const clashes = moved.flatMap((input): Clash[] => {
    const { key, label, schema } = input;
    const [theirs, yours] = [firstEntry(input, after), kept.get(key)];
    if (schema && yours !== undefined) {
      // After the user's own save, what they changed since is the difference from that.
      const base = isSaved(input) ? after : before;
      const merged = mergeValues(base[key], after[key], parseNested(yours));
      const entry = JSON.stringify(merged.value ?? {});
      kept.set(key, entry);
      return merged.clashes.map(it => ({
        key,
        label: labelsOf(schema, it.path),
        theirs: entryFor(it.theirs),
        yours: entryFor(it.yours),
        entry,
      }));
    }
    return yours === undefined || yours === theirs || own.includes(input)
      ? []
      : [{ key, label, theirs, yours, entry: yours }];
  });
  const isOwnSave = own.length > 0 && own.length === moved.length;
  return { typed: kept, clashes, isOwnSave };
}

function entryFor(value: unknown): Entry {
  if (typeof value === 'boolean') return value;
  return typeof value === 'object'
    ? JSON.stringify(value)
    : String(value ?? '');
}

function wordsFor(entry: Entry): string {
  if (typeof entry === 'boolean') return entry ? 'Yes' : 'No';
  return entry === '' ? 'nothing' : `“${entry}”`;
}

export const describeClash = ({ label, theirs, yours }: Clash): string =>
  `${label}: they saved ${wordsFor(theirs)}, and you entered ${wordsFor(yours)}.`;
