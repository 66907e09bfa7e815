import { Checkbox } from '@backstage/ui';
import { InputControl } from '../InputControl';
import type { Entry, Input } from '../inputs';
import styles from './Nested.module.css';
import { type Slot, wordsFor } from './slot';

const SAMPLES = new Map([
  ['date', '2030-01-31'],
  ['date-time', '2030-01-31T09:00:00Z'],
  ['duration', '1h30m'],
  ['cidr', '10.0.0.0/16'],
]);

/** A checkbox could not tell "no" from "not answered". */
const choicesOf = ({ schema }: Slot) =>
  schema.enum ?? (schema.type === 'boolean' ? [true, false] : undefined);

function inputOf(slot: Slot): Input {
  const { schema, label, usedAs, isLocked } = slot;
  const { type, format = '', pattern, multipleOf } = schema;
  const choices = choicesOf(slot);
  const notes = [
    type === 'int-or-string' && !choices && 'A whole number, or text.',
    multipleOf && `A multiple of ${multipleOf}.`,
    // A long pattern helps nobody before it fails.
    pattern && pattern.length <= 40 && `It must match ${pattern}`,
    schema.immutable && `It cannot be changed${isLocked ? '' : ' later'}.`,
  ].filter(Boolean);
  const hint = notes.length
    ? schema.hint?.replace(/[^.!?:]$/, '$&.')
    : schema.hint;
  const sample = SAMPLES.get(format);
  return {
    ...schema,
    key: label,
    label,
    type: choices ? 'enum' : 'string',
    enum: choices?.map(wordsFor),
    schema: undefined,
    required: Boolean(slot.isRequired) || (usedAs !== 'property' && !!choices),
    hint: [hint, ...notes].filter(Boolean).join(' '),
    default: undefined,
    placeholder:
      schema.default === undefined
        ? sample && `Such as ${sample}`
        : `Default: ${wordsFor(schema.default) || 'empty'}`,
  };
}

/** Text, a number or a choice. A number is sent as it was typed, for the server to read. */
export function ScalarControl(slot: Slot) {
  const { schema, value, path, usedAs, isLocked, onChange } = slot;
  const blank = { property: undefined, item: null, entry: '' }[usedAs];
  function change(entry: Entry) {
    const choice = choicesOf(slot)?.find(it => wordsFor(it) === entry);
    onChange(entry === '' ? blank : (choice ?? entry), path);
  }
  // Otherwise null means the same as no answer.
  const offersNull =
    usedAs === 'property' &&
    schema.nullable &&
    (slot.isRequired || schema.default !== undefined || slot.stored === null);
  return (
    <div className={styles.row}>
      <div className={styles.grow}>
        <InputControl
          input={inputOf(slot)}
          entry={wordsFor(value ?? '')}
          violations={slot.violations}
          isLocked={isLocked}
          takesLines={schema.type === 'string'}
          onChange={change}
        />
        {offersNull && (
          <Checkbox
            className={styles.isNull}
            isDisabled={isLocked}
            isSelected={value === null}
            onChange={isNull => onChange(isNull ? null : undefined, path)}
          >
            Set {slot.label} to null
          </Checkbox>
        )}
      </div>
      {slot.actions}
    </div>
  );
}
