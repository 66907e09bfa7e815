import { sameItems } from '../../collections/sameItems';
import { valueAt, type Fields } from '../../kubernetes';
import { guardHolds } from '../conditions/evaluate';
import type { FormField, FormInput } from '../model';
import { Evaluation, type Scope } from '../Scope';
import { copyOf, isEmpty, setAt, textOf } from '../values';
import { coerce } from './coerce';

const MAX_ROUNDS = 20;

const pathOfGroup = ({ group = '' }: FormField) => group.split('.');

/** Whether a resource lacks the optional object that would hold the field. */
export const lacksGroup = (field: FormField, resource: Fields): boolean =>
  field.group !== undefined &&
  isEmpty(valueAt(resource, ...pathOfGroup(field)));

/** What a field holds if nobody fills it in. */
export const impliedValue = ({ type, default: value }: FormField): unknown =>
  value ?? (type === 'boolean' ? false : undefined);

function isShown(field: FormField, scope: Scope): boolean {
  try {
    return guardHolds(field, scope);
  } catch {
    // Hiding the field would silently drop what was entered.
    return true;
  }
}

/**
 * A hidden field has no value, which may hide others, so this repeats until
 * nothing changes. `base` is the resource being edited.
 */
export function shownFields(
  fields: FormField[],
  input: FormInput,
  evaluation: Evaluation,
  base: Fields = {},
): FormField[] {
  if (fields.every(it => !it.when && !it.or)) return fields;
  let shown = fields;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const draft = copyOf(base);
    const flat: Fields = { name: valueAt(input, 'name') };
    if (flat.name) setAt(draft, ['metadata', 'name'], flat.name);
    for (const { path } of fields) setAt(draft, path, undefined);
    const answerTo = ({ key, type }: FormField) =>
      coerce(valueAt(input, key), type).value;
    const answered = shown.filter(field => answerTo(field) !== undefined);
    // Answers come first, as they decide which groups there are.
    for (const field of new Set([...answered, ...shown])) {
      const value =
        answerTo(field) ??
        (lacksGroup(field, draft) ? undefined : impliedValue(field));
      if (value === undefined) continue;
      setAt(flat, [field.key], value);
      const stored = field.bucket === 'fields' ? value : textOf(value);
      setAt(draft, field.path, stored);
    }
    const scope = evaluation.scope(draft, flat);
    const before = shown;
    shown = fields.filter(field => isShown(field, scope));
    if (sameItems(shown, before)) break;
  }
  return shown;
}

/** Removes the field's group, unless more than defaults and unchecked boxes are left in it. */
export function dropEmptiedGroup(
  cleared: FormField,
  fields: FormField[],
  resource: Fields,
): void {
  const rest = copyOf(resource);
  for (const field of fields)
    if (textOf(valueAt(rest, ...field.path)) === textOf(impliedValue(field)))
      setAt(rest, field.path, undefined);
  if (lacksGroup(cleared, rest))
    setAt(resource, pathOfGroup(cleared), undefined);
}
