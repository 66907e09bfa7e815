import type { SchemaField } from '@capstan-gitops/backstage-plugin-capstan-common';
import { RiArrowRightSLine } from '@remixicon/react';
import { type KeyboardEvent, useMemo, useState } from 'react';
import { SmallButton } from '../../shared/controls';
import { Note, NoteLine } from '../../shared/Note';
import styles from '../Operators.module.css';
import { type SchemaRow, schemaRows } from './schemaRows';

const ROWS_AT_ONCE = 200;

/** One tab stop. The arrow keys move, open and close, as in a file tree. */
export function SchemaTree(props: { fields: SchemaField[]; search: string }) {
  const { fields, search } = props;
  const [chosen, setChosen] = useState(new Map<string, boolean>());
  const [focused, setFocused] = useState<string>();
  const [limit, setLimit] = useState(ROWS_AT_ONCE);
  const all = useMemo(
    () => schemaRows(fields, search, chosen),
    [fields, search, chosen],
  );
  const rows = all.slice(0, limit);
  if (rows.length === 0) {
    return (
      <div role="status">
        {fields.length > 0
          ? 'No field matches the search.'
          : 'This schema has no fields.'}
      </div>
    );
  }
  const current = rows.find(row => row.id === focused) ?? rows[0];

  function toggle({ id, isOpen }: SchemaRow) {
    if (isOpen !== undefined) setChosen(new Map(chosen).set(id, !isOpen));
  }

  function onKeyDown(event: KeyboardEvent<HTMLElement>, at: number) {
    const row = rows[at];
    const focus = (index: number) => {
      const item = event.currentTarget.parentElement?.children[index];
      if (item instanceof HTMLElement) item.focus();
    };
    const actions: Partial<Record<string, () => void>> = {
      ArrowDown: () => focus(at + 1),
      ArrowUp: () => focus(at - 1),
      ArrowRight: () => (row.isOpen ? focus(at + 1) : toggle(row)),
      ArrowLeft: () =>
        row.isOpen
          ? toggle(row)
          : focus(rows.findIndex(it => it.id === row.parent)),
      Home: () => focus(0),
      End: () => focus(rows.length - 1),
      Enter: () => toggle(row),
      ' ': () => toggle(row),
    };
    const action = actions[event.key];
    if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  }

  return (
    <>
      <div role="tree" aria-label="Fields" className={styles.tree}>
        {rows.map((row, at) => (
          <div
            key={row.id}
            role="treeitem"
            aria-level={row.level}
            aria-expanded={row.isOpen}
            aria-selected={row === current}
            tabIndex={row === current ? 0 : -1}
            style={{ marginLeft: `${Math.min(row.level - 1, 10)}rem` }}
            onFocus={() => setFocused(row.id)}
            onClick={() => toggle(row)}
            onKeyDown={event => onKeyDown(event, at)}
          >
            <RiArrowRightSLine size={16} aria-hidden />
            <Field {...row} />
          </div>
        ))}
      </div>
      {all.length > limit && (
        <SmallButton onPress={() => setLimit(limit + ROWS_AT_ONCE)}>
          Show more fields
        </SmallButton>
      )}
    </>
  );
}

function Field({ field, isMatch }: SchemaRow) {
  return (
    <div>
      <code>{isMatch ? <mark>{field.name}</mark> : field.name}</code>{' '}
      <Note>
        {field.type}
        {field.required && <b> · required</b>}
      </Note>
      {field.description && <div>{field.description}</div>}
      {field.constraints?.map((text, at) => (
        <NoteLine key={at}>{text}</NoteLine>
      ))}
    </div>
  );
}
