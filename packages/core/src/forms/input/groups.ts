import { valueAt, type Fields } from '../../kubernetes';
import type { FormField } from '../model';
import { copyOf, isEmpty, setAt, textOf } from '../values';

const pathOfGroup = ({ group = '' }: FormField) => group.split('.');

/** Whether a resource lacks the optional object that would hold the field. */
export const lacksGroup = (field: FormField, resource: Fields): boolean =>
  field.group !== undefined &&
  isEmpty(valueAt(resource, ...pathOfGroup(field)));

/** What a field holds if nobody fills it in. */
export const impliedValue = ({ type, default: value }: FormField): unknown =>
  value ?? (type === 'boolean' ? false : undefined);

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
