import { useApi } from '@backstage/frontend-plugin-api';
import { catalogApiRef } from '@backstage/plugin-catalog-react';
import {
  Checkbox,
  Flex,
  Select,
  TextAreaField,
  TextField,
} from '@backstage/ui';
import type { FormViolation } from '@capstan-gitops/backstage-plugin-capstan-common';
import { RiAlertLine, RiErrorWarningLine } from '@remixicon/react';
import { useEffect, useId, useRef, useState } from 'react';
import { SmallButton } from '../../shared/controls';
import { Note } from '../../shared/Note';
import styles from './Form.module.css';
import { describeInput, type Entry, type Input } from './inputs';

interface ControlProps {
  input: Input;
  entry: Entry;
  violations: FormViolation[];
  isLocked: boolean;
  onChange(entry: Entry): void;
}

/** Option ids have a prefix, so that an empty choice has an id too. */
const PREFIX = '=';

function optionsOf(input: Input, entry: string) {
  const choices = new Set([...(input.enum ?? []).map(String), entry]);
  choices.delete('');
  const mayBeEmpty =
    !input.required &&
    (input.default === undefined || input.group !== undefined);
  return [
    ...(mayBeEmpty ? [{ id: PREFIX, label: 'Not set' }] : []),
    ...[...choices].map(label => ({ id: PREFIX + label, label })),
  ];
}

/** One field: its label, hint and control, and what is wrong with its value. */
export function InputControl(props: ControlProps) {
  const { input, entry, violations, isLocked, onChange } = props;
  const id = useId();
  const root = useRef<HTMLDivElement>(null);
  const [hadLines] = useState(String(entry).includes('\n'));
  const description = describeInput(input) || undefined;
  const isInvalid = violations.some(it => it.severity === 'error');
  const common = {
    isInvalid,
    isDisabled: Boolean(input.disabled) || isLocked,
    // The browser's own validation would hide the server's messages.
    validationBehavior: 'aria',
    'aria-describedby': `${id}-violations`,
  } as const;
  const labelled = {
    ...common,
    label: input.label,
    description,
    isRequired: input.required && !input.disabled,
    placeholder: input.placeholder,
  };

  function control() {
    if (typeof entry === 'boolean') {
      return (
        <>
          <Checkbox
            {...common}
            aria-describedby={`${id}-hint ${id}-violations`}
            isSelected={entry}
            onChange={onChange}
          >
            {input.label}
          </Checkbox>
          <div id={`${id}-hint`} className={styles.checkboxHint}>
            {description}
          </div>
        </>
      );
    }
    if (input.type === 'enum') {
      return (
        <Select
          {...labelled}
          size="medium"
          placeholder={input.placeholder ?? 'Choose one'}
          options={optionsOf(input, entry)}
          value={entry === '' ? null : PREFIX + entry}
          onChange={key => onChange(String(key ?? '').slice(PREFIX.length))}
        />
      );
    }
    // A single line would drop the breaks of a value that has some.
    if (input.type === 'array' || input.type === 'object' || hadLines)
      return <TextAreaField {...labelled} value={entry} onChange={onChange} />;
    // Not a NumberField, which silently changes a value that is out of bounds.
    return (
      <TextField
        {...labelled}
        size="medium"
        autoComplete="off"
        spellCheck="false"
        value={entry}
        onChange={onChange}
      />
    );
  }

  function choose(name: string) {
    onChange(name);
    // The button that had the focus is about to go.
    root.current?.querySelector('input')?.focus();
  }

  return (
    <div ref={root}>
      <div className={styles.field} data-faulty={isInvalid || undefined}>
        {control()}
        <div id={`${id}-violations`} aria-live="polite">
          {violations.map(({ severity, message }, at) => {
            const Icon =
              severity === 'error' ? RiErrorWarningLine : RiAlertLine;
            return (
              <p key={at} className={styles.violation} data-severity={severity}>
                <Icon size={14} aria-hidden />
                <span>
                  {severity === 'warning' && 'Warning: '}
                  {message}
                </span>
              </p>
            );
          })}
        </div>
      </div>
      {input.namesOwner && input.type === 'string' && !common.isDisabled && (
        <GroupChoices text={String(entry)} onChoose={choose} />
      )}
    </div>
  );
}

const MAX_GROUPS = 5_000;
const MAX_OFFERED = 6;

/** Only those of the default namespace, since the value may become a label. */
function useGroupNames(): string[] {
  const catalog = useApi(catalogApiRef);
  const [names, setNames] = useState<string[]>([]);
  useEffect(() => {
    catalog
      .getEntities({
        filter: { kind: 'group', 'metadata.namespace': 'default' },
        fields: ['metadata.name'],
        limit: MAX_GROUPS,
      })
      .then(
        ({ items }) => setNames(items.map(it => it.metadata.name).sort()),
        // The field still takes text, and the server checks it.
        () => {},
      );
  }, [catalog]);
  return names;
}

/** The catalog's groups that hold what has been typed. A list that drops down would cover the field's messages. */
function GroupChoices(props: { text: string; onChoose(name: string): void }) {
  const names = useGroupNames();
  const wanted = props.text.trim().toLowerCase();
  const alike = names.filter(name => name.toLowerCase().includes(wanted));
  if (alike.length === 0 || names.includes(props.text)) return null;
  const rest = alike.length - MAX_OFFERED;
  return (
    <Flex
      role="group"
      aria-label="Groups in the catalog"
      align="center"
      gap="2"
      mt="2"
      className={styles.choices}
    >
      {alike.slice(0, MAX_OFFERED).map(name => (
        <SmallButton key={name} onPress={() => props.onChoose(name)}>
          {name}
        </SmallButton>
      ))}
      {rest > 0 && <Note>Type to search {rest} more.</Note>}
    </Flex>
  );
}
