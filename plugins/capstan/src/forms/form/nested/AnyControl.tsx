import type { FormValueSchema } from '@capstan-gitops/backstage-plugin-capstan-common';
import { useState } from 'react';
import { InputControl } from '../InputControl';
import { type Entry, valueOf } from '../inputs';
import styles from './Nested.module.css';
import type { Slot } from './slot';
import { isObject } from './values';

const ANY: FormValueSchema = { type: 'any' };

const TYPES = {
  Text: { schema: { type: 'string' }, blank: '' },
  Number: { schema: { type: 'number' }, blank: 0 },
  'Yes or no': { schema: { type: 'boolean' }, blank: false },
  Map: { schema: { type: 'object', values: ANY }, blank: {} },
  List: { schema: { type: 'array', items: ANY }, blank: [] },
} satisfies Record<string, { schema: FormValueSchema; blank: unknown }>;

type TypeName = keyof typeof TYPES;

const isTypeName = (name: Entry): name is TypeName =>
  Object.hasOwn(TYPES, String(name));

function typeOf(value: unknown): TypeName | undefined {
  if (value === undefined || value === null) return undefined;
  if (Array.isArray(value)) return 'List';
  if (isObject(value)) return 'Map';
  if (typeof value === 'boolean') return 'Yes or no';
  return typeof value === 'number' ? 'Number' : 'Text';
}

const numberOf = (text: string) =>
  valueOf({ key: '', label: '', type: 'number', required: false }, text);

/** A value that the schema leaves open: first its type, and then a control of that type. */
export function AnyControl(slot: Slot) {
  const { label, path, usedAs, value, Control } = slot;
  // The server cannot know that text was meant as a number, so "1." is kept here while it is typed.
  const [digits, setDigits] = useState<string>();
  const isTyping = digits !== undefined && numberOf(digits) === value;
  const type = isTyping ? 'Number' : typeOf(value);

  function change(next: unknown, changed: Slot['path']) {
    if (type !== 'Number') return slot.onChange(next, changed);
    setDigits(String(next));
    return slot.onChange(numberOf(String(next)), changed);
  }

  const message = `${label} is not a number, and would be written as text`;
  return (
    <div className={styles.members}>
      <div className={styles.row}>
        <div className={styles.grow}>
          <InputControl
            input={{
              key: label,
              label: `Type of ${label}`,
              hint: slot.schema.hint,
              type: 'enum',
              enum: Object.keys(TYPES),
              required: Boolean(slot.isRequired) || usedAs !== 'property',
            }}
            entry={type ?? ''}
            violations={type ? [] : slot.violations}
            isLocked={slot.isLocked}
            onChange={name => {
              if (name === type) return;
              setDigits(undefined);
              slot.onChange(
                isTypeName(name) ? TYPES[name].blank : undefined,
                path,
              );
            }}
          />
        </div>
        {slot.actions}
      </div>
      {type && (
        <Control
          {...slot}
          schema={TYPES[type].schema}
          usedAs="entry"
          actions={undefined}
          value={isTyping ? digits : value}
          violations={
            isTyping && typeof value === 'string'
              ? [{ field: label, severity: 'warning', message }]
              : slot.violations
          }
          onChange={change}
        />
      )}
    </div>
  );
}
