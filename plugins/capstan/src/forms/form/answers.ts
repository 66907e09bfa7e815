import type { FormValues } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  type Entry,
  entryOf,
  type Input,
  presentValue,
  type Typed,
  valueOf,
  withinGroups,
} from './inputs';
import { patchOf } from './nested/values';

/** What a control holds before anyone touches it. */
export const firstEntry = (input: Input, present: FormValues): Entry =>
  entryOf(withinGroups(input), present, new Map());

/** Something that was changed and then put back is no change. */
export function isChanged(input: Input, present: FormValues, typed: Typed) {
  if (!typed.has(input.key)) return false;
  // This checkbox has no fixed initial value: it depends on whether its group exists.
  const hasNoStart =
    input.group &&
    input.default === true &&
    presentValue(input, present) === undefined;
  return hasNoStart || typed.get(input.key) !== firstEntry(input, present);
}

/** The changed values, which are all that an edit sends. */
export function changesOf(
  inputs: Input[],
  present: FormValues,
  typed: Typed,
  stored = present,
) {
  const changed = inputs.filter(
    input => !input.disabled && isChanged(input, present, typed),
  );
  return Object.fromEntries(
    changed.map(it => {
      const value = valueOf(it, entryOf(it, present, typed));
      const before = presentValue(it, stored);
      return [it.key, it.schema ? patchOf(it.schema, before, value) : value];
    }),
  );
}

/** The values to send for a new resource. The server adds an optional group's defaults once one of its fields is set. */
export function valuesOf(inputs: Input[], present: FormValues, typed: Typed) {
  return Object.fromEntries(
    inputs.flatMap(input => {
      const value = valueOf(input, entryOf(input, present, typed));
      const isUnasked =
        input.group &&
        (typed.has(input.key)
          ? value === false && input.default !== true
          : presentValue(input, present) === undefined);
      if (input.disabled || isUnasked) return [];
      // An untouched value keeps its type, even if the CRD does not give one.
      const isKept = !typed.has(input.key) && input.type !== 'boolean';
      const kept = isKept ? presentValue(input, present) : undefined;
      return [[input.key, kept ?? value]];
    }),
  );
}
