import { valueAt, type Fields } from '../../kubernetes';
import { guardHolds } from '../conditions/evaluate';
import type { Form, FormField, FormInput } from '../model';
import { Evaluation, Templates, type Scope } from '../Scope';
import { defineNotes } from '../templates';
import { copyOf, setAt, textOf } from '../values';
import { coerce } from './coerce';

const MAX_ROUNDS = 20;

function valueOf(field: FormField, input: FormInput): unknown {
  const { value } = coerce(valueAt(input, field.key), field.type);
  const unchecked = field.type === 'boolean' ? false : undefined;
  return value ?? field.default ?? unchecked;
}

function isShown(field: FormField, scope: Scope): boolean {
  try {
    return guardHolds(field, scope);
  } catch {
    // Hiding it would drop what was entered, without a word.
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
  let shown = fields;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const draft = copyOf(base);
    const flat: Fields = { name: valueAt(input, 'name') };
    if (flat.name) setAt(draft, ['metadata', 'name'], flat.name);
    for (const { path } of fields) setAt(draft, path, undefined);
    for (const field of shown) {
      const value = valueOf(field, input);
      if (value === undefined) continue;
      setAt(flat, [field.key], value);
      setAt(
        draft,
        field.path,
        field.bucket === 'fields' ? value : textOf(value),
      );
    }
    const scope = evaluation.scope(draft, flat);
    const before = shown;
    shown = fields.filter(field => isShown(field, scope));
    const isSame = shown.every((field, index) => field === before[index]);
    if (isSame && shown.length === before.length) break;
  }
  return shown;
}

/**
 * The fields to show for an input, in order. It runs in a browser too.
 *
 * @public
 */
export function visibleFields(
  { fields, notes = [] }: Pick<Form, 'fields' | 'notes'>,
  input: FormInput,
  now?: Date,
): FormField[] {
  const own = defineNotes(notes.map(note => ({ ...note, shadow: true })));
  const evaluation = new Evaluation(new Templates(own.notes), fields, { now });
  return shownFields(fields, input, evaluation);
}
