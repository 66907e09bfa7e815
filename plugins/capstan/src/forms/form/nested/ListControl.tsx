import {
  RiAddLine,
  RiArrowDownLine,
  RiArrowUpLine,
  RiDeleteBinLine,
} from '@remixicon/react';
import { useId, useRef } from 'react';
import { SmallButton } from '../../../shared/controls';
import { Action, FIRST_CONTROL, Group, useFocusLater } from './Group';
import styles from './Nested.module.css';
import { ownViolations, type Slot, within } from './slot';
import { blankOf } from './values';

/** Gives each item an id that moves with it, so that its controls keep their state. */
function useItemIds(count: number): string[] {
  const prefix = useId();
  const { current } = useRef({ ids: [] as string[], next: 0 });
  while (current.ids.length < count)
    current.ids.push(`${prefix}${current.next++}`);
  current.ids.length = count;
  return current.ids;
}

export function ListControl(slot: Slot) {
  const { schema, label, path, value, isLocked, Control } = slot;
  const { items = { type: 'any' }, maxItems = Infinity } = schema;
  const list: unknown[] = Array.isArray(value) ? value : [];
  const ids = useItemIds(list.length);
  const { root, focusLater } = useFocusLater();
  const row = (id: string) => `[data-item="${id}"]`;
  const lastButton = ':scope > div > div > [data-add] button';

  function remove(at: number) {
    ids.splice(at, 1);
    const rest = list.toSpliced(at, 1);
    // An empty list must be written only to replace a default.
    const isUnset =
      rest.length === 0 &&
      slot.usedAs === 'property' &&
      schema.default === undefined &&
      JSON.stringify(slot.stored) !== '[]';
    focusLater(lastButton);
    slot.onChange(isUnset ? undefined : rest, path);
  }

  function move(from: number, to: number) {
    const own = `${row(ids[from])} [data-action^="${ids[from]}"]:enabled`;
    focusLater(`${own}[data-action$="${to < from ? 'up' : 'down'}"]`, own);
    [ids[from], ids[to]] = [ids[to], ids[from]];
    slot.onChange(list.with(from, list[to]).with(to, list[from]), path);
  }

  function add() {
    const last = ':scope > div > div > [data-item]:nth-last-child(2)';
    focusLater(`${last} ${FIRST_CONTROL}`);
    slot.onChange([...list, blankOf(items, true)], path);
  }

  const actionsOf = (at: number) => (
    <div className={styles.actions}>
      <Action
        icon={RiArrowUpLine}
        name={`${ids[at]} up`}
        label={`Move ${label} ${at + 1} up`}
        isDisabled={at === 0}
        onPress={() => move(at, at - 1)}
      />
      <Action
        icon={RiArrowDownLine}
        name={`${ids[at]} down`}
        label={`Move ${label} ${at + 1} down`}
        isDisabled={at === list.length - 1}
        onPress={() => move(at, at + 1)}
      />
      <Action
        icon={RiDeleteBinLine}
        name="remove"
        label={`Remove ${label} ${at + 1}`}
        onPress={() => remove(at)}
      />
    </div>
  );

  const canReset =
    slot.usedAs === 'property' &&
    value !== undefined &&
    (schema.default !== undefined || list.length === 0);
  return (
    <div ref={root}>
      <Group slot={slot} violations={ownViolations(slot, [...list.keys()])}>
        {list.map((item, at) => (
          <div key={ids[at]} data-item={ids[at]}>
            <Control
              {...within(slot, at)}
              schema={items}
              label={`${label} ${at + 1}`}
              usedAs="item"
              value={item}
              actions={!isLocked && actionsOf(at)}
              onChange={(next, changed) =>
                slot.onChange(list.with(at, next), changed)
              }
            />
          </div>
        ))}
        <div data-add className={styles.buttons}>
          <SmallButton
            iconStart={<RiAddLine />}
            aria-label={`Add to ${label}`}
            isDisabled={isLocked || list.length >= maxItems}
            onPress={add}
          >
            Add
          </SmallButton>
          {canReset && !isLocked && (
            <SmallButton
              aria-label={`Unset ${label}`}
              onPress={() => {
                focusLater(lastButton);
                slot.onChange(undefined, path);
              }}
            >
              Unset
            </SmallButton>
          )}
        </div>
      </Group>
    </div>
  );
}
