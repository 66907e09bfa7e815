import type { FormValues } from '@capstan-gitops/backstage-plugin-capstan-common';
import { firstEntry, isChanged } from '../form/answers';
import type { Entry, Input, Typed } from '../form/inputs';

/** A field that the user and someone else have set to different values. */
export interface Clash {
  key: string;
  label: string;
  theirs: Entry;
  yours: Entry;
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
  const own = moved.filter(
    input =>
      unconfirmed &&
      Object.hasOwn(unconfirmed, input.key) &&
      firstEntry(input, unconfirmed) === firstEntry(input, after),
  );
  // Reverting a value that the user's own save changed counts as a change.
  const changed = inputs.filter(
    input => isChanged(input, before, typed) || own.includes(input),
  );
  const kept = new Map(
    [...typed].filter(([key]) => changed.some(it => it.key === key)),
  );
  const clashes = moved.flatMap((input): Clash[] => {
    const { key, label } = input;
    const [theirs, yours] = [firstEntry(input, after), kept.get(key)];
    return yours === undefined || yours === theirs || own.includes(input)
      ? []
      : [{ key, label, theirs, yours }];
  });
  const isOwnSave = own.length > 0 && own.length === moved.length;
  return { typed: kept, clashes, isOwnSave };
}

function wordsFor(entry: Entry): string {
  if (typeof entry === 'boolean') return entry ? 'Yes' : 'No';
  return entry === '' ? 'nothing' : `“${entry}”`;
}

export const describeClash = ({ label, theirs, yours }: Clash): string =>
  `${label}: they saved ${wordsFor(theirs)}, and you entered ${wordsFor(yours)}.`;
