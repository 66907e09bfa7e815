import { Checkbox, Select, TextAreaField, TextField } from '@backstage/ui';
import type { FormViolation } from '@capstan-gitops/backstage-plugin-capstan-common';
import { RiAlertLine, RiErrorWarningLine } from '@remixicon/react';
import { type ClipboardEvent, useId, useRef, useState } from 'react';
import { EntityChoices } from './EntityChoices';
import styles from './Form.module.css';
import { describeInput, type Entry, type Input } from './inputs';

interface ControlProps {
  input: Input;
  entry: Entry;
  violations: FormViolation[];
  isLocked: boolean;
  /** What has been entered as the owner, whose components are offered. */
  owner?: string;
  /** Whether pasting several lines makes room for them. */
  takesLines?: boolean;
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
  const { input, entry, violations, isLocked, owner, onChange } = props;
  const id = useId();
  const root = useRef<HTMLDivElement>(null);
  const [hadLines] = useState(String(entry).includes('\n'));
  const [gotLines, setGotLines] = useState(false);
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
    if (
      input.type === 'array' ||
      input.type === 'object' ||
      hadLines ||
      gotLines
    )
      return (
        <TextAreaField
          {...labelled}
          // eslint-disable-next-line jsx-a11y/no-autofocus -- It replaces the control that had the focus.
          autoFocus={gotLines}
          value={entry}
          onChange={onChange}
        />
      );
    // Not a NumberField, which silently changes a value that is out of bounds.
    return (
      <TextField
        {...labelled}
        size="medium"
        autoComplete="off"
        spellCheck="false"
        onPaste={props.takesLines ? paste : undefined}
        value={entry}
        onChange={onChange}
      />
    );
  }

  function paste(event: ClipboardEvent<HTMLInputElement>) {
    const text = event.clipboardData.getData('text').replace(/\r\n/g, '\n');
    if (!text.trim().includes('\n')) return;
    event.preventDefault();
    const { value, selectionStart, selectionEnd } = event.currentTarget;
    setGotLines(true);
    onChange(
      value.slice(0, selectionStart ?? 0) +
        text +
        value.slice(selectionEnd ?? 0),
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
        <Violations id={`${id}-violations`} violations={violations} />
      </div>
      {input.namesOwner && input.type === 'string' && !common.isDisabled && (
        <EntityChoices kind="group" text={String(entry)} onChoose={choose} />
      )}
      {input.namesComponent && owner && (
        <EntityChoices
          kind="component"
          owner={owner}
          text={String(entry)}
          onChoose={choose}
        />
      )}
    </div>
  );
}

export function Violations(props: {
  id?: string;
  violations: FormViolation[];
}) {
  return (
    <div id={props.id} aria-live="polite">
      {props.violations.map(({ severity, message }, at) => {
        const Icon = severity === 'error' ? RiErrorWarningLine : RiAlertLine;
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
  );
}
