import { TextField } from '@backstage/ui';
import type {
  FormProperty,
  FormValuePath,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { RiAddLine, RiDeleteBinLine } from '@remixicon/react';
import { useState } from 'react';
import { SmallButton } from '../../../shared/controls';
import { Fold } from '../../../shared/Fold';
import formStyles from '../Form.module.css';
import { Action, FIRST_CONTROL, Group, useFocusLater } from './Group';
import styles from './Nested.module.css';
import { ownViolations, type Slot, within } from './slot';
import { blankOf, isObject, memberOf, withMember } from './values';

const MEMBERS = ':scope > div > div';

/** Asks for the key of a map's next entry. */
function NewKey(props: {
  label: string;
  isTaken(key: string): boolean;
  onAdd(key: string): void;
}) {
  const [text, setText] = useState('');
  const key = text.trim();
  const isTaken = props.isTaken(key);
  function add() {
    if (!key || isTaken) return;
    setText('');
    props.onAdd(key);
  }
  return (
    <div data-add className={styles.buttons}>
      <div className={`${formStyles.field} ${styles.grow}`}>
        <TextField
          aria-label={`New key of ${props.label}`}
          placeholder="New key"
          autoComplete="off"
          spellCheck="false"
          value={text}
          onChange={setText}
          onKeyDown={event => {
            if (event.key !== 'Enter') return event.continuePropagation();
            // It would submit the form.
            event.preventDefault();
            return add();
          }}
        />
      </div>
      <SmallButton
        iconStart={<RiAddLine />}
        aria-label={`Add the key to ${props.label}`}
        isDisabled={!key || isTaken}
        onPress={add}
      >
        Add
      </SmallButton>
      <span role="status" className={styles.hint}>
        {isTaken && 'That key is taken.'}
      </span>
    </div>
  );
}

/** An object's properties, and the entries of a map. */
export function ObjectControl(slot: Slot) {
  const { schema, label, path, value, stored, isLocked, Control } = slot;
  const { properties = [], hidden = [], values } = schema;
  const { root, focusLater } = useFocusLater();
  const isMap = Boolean(values) && properties.length === 0;
  // Nothing within an optional object counts until it has been added.
  const isOptional =
    slot.usedAs === 'property' &&
    !slot.isRequired &&
    !isMap &&
    schema.default === undefined;

  if (isOptional && (value ?? undefined) === undefined)
    return (
      <div ref={root}>
        <Group slot={slot} violations={slot.violations}>
          <div data-add className={styles.buttons}>
            <SmallButton
              iconStart={<RiAddLine />}
              aria-label={`Set ${label}`}
              isDisabled={isLocked}
              onPress={() => {
                focusLater(`${MEMBERS} ${FIRST_CONTROL}`, '[data-action]');
                slot.onChange({}, path);
              }}
            >
              Set
            </SmallButton>
          </div>
        </Group>
      </div>
    );

  function change(key: string, member: unknown, changed: FormValuePath) {
    const next = withMember(value, key, member);
    const isUnset =
      Object.keys(next).length === 0 &&
      slot.usedAs === 'property' &&
      !isOptional &&
      JSON.stringify(stored) !== '{}';
    slot.onChange(isUnset ? undefined : next, changed);
  }

  const memberAt = (key: string) => ({
    ...within(slot, key),
    value: memberOf(value, key),
    stored: memberOf(stored, key),
    onChange: (member: unknown, changed: FormValuePath) =>
      change(key, member, changed),
  });

  function controlOf(property: FormProperty) {
    const member = memberAt(property.key);
    const isFixed =
      property.immutable &&
      stored !== undefined &&
      (member.stored ?? property.default) !== undefined;
    return (
      <Control
        key={property.key}
        {...member}
        schema={property}
        label={property.label}
        usedAs="property"
        isRequired={property.required}
        isLocked={isLocked || Boolean(isFixed)}
      />
    );
  }

  const declared = properties.map(it => it.key);
  const others = Object.keys(isObject(value) ? value : {}).filter(
    key => !declared.includes(key),
  );
  const entries = values ? others.filter(key => !hidden.includes(key)) : [];
  // These were entered before the schema changed, or came with the link.
  const refused = others.filter(
    key => !entries.includes(key) && within(slot, key).violations.length > 0,
  );
  const removal = (key: string) => (
    <div className={styles.actions}>
      <Action
        icon={RiDeleteBinLine}
        name="remove"
        label={`Remove ${key} from ${label}`}
        onPress={() => {
          focusLater(`${MEMBERS} > [data-add] input`, FIRST_CONTROL);
          change(key, undefined, path);
        }}
      />
    </div>
  );
  const advanced = properties.filter(it => it.advanced);
  const hasFault = advanced.some(it => within(slot, it.key).violations.length);

  return (
    <div ref={root}>
      <Group
        slot={slot}
        violations={ownViolations(slot, [...declared, ...entries])}
        actions={
          isOptional &&
          !isLocked && (
            <Action
              icon={RiDeleteBinLine}
              name="remove"
              label={`Unset ${label}`}
              onPress={() => {
                focusLater('[data-add] button');
                slot.onChange(undefined, path);
              }}
            />
          )
        }
      >
        {refused.map(key => (
          <div key={key} className={styles.heading}>
            <span className={styles.grow}>{key}</span>
            {removal(key)}
          </div>
        ))}
        {properties.filter(it => !it.advanced).map(controlOf)}
        {advanced.length > 0 && (
          <div data-faulty={hasFault || undefined}>
            <Fold
              summary={`Advanced settings${hasFault ? ': to be corrected' : ''}`}
              open={
                hasFault ||
                advanced.some(
                  it => it.required || memberOf(value, it.key) !== undefined,
                )
              }
              staysOpen
            >
              <div className={styles.members}>{advanced.map(controlOf)}</div>
            </Fold>
          </div>
        )}
        {values &&
          entries.map(key => (
            <div key={key} data-key={encodeURIComponent(key.toWellFormed())}>
              <Control
                {...memberAt(key)}
                schema={values}
                label={key}
                usedAs="entry"
                actions={!isLocked && removal(key)}
              />
            </div>
          ))}
        {values && !isLocked && (
          <NewKey
            label={label}
            isTaken={key => [...declared, ...hidden, ...others].includes(key)}
            onAdd={key => {
              const own = encodeURIComponent(key.toWellFormed());
              focusLater(`${MEMBERS} > [data-key="${own}"] ${FIRST_CONTROL}`);
              change(key, blankOf(values, false), path);
            }}
          />
        )}
      </Group>
    </div>
  );
}
