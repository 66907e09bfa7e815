import { ButtonIcon } from '@backstage/ui';
import type { FormViolation } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { RemixiconComponentType } from '@remixicon/react';
import { type ReactNode, useEffect, useId, useRef } from 'react';
import { Violations } from '../InputControl';
import styles from './Nested.module.css';
import { describeGroup, type Slot } from './slot';

/** The frame of a list or an object. The outermost has the heading of its section. */
export function Group(props: {
  slot: Slot;
  violations: FormViolation[];
  actions?: ReactNode;
  children: ReactNode;
}) {
  const { slot, violations, children } = props;
  const id = useId();
  const isRoot = slot.path.length === 0;
  const description = describeGroup(slot);
  return (
    <div
      role={isRoot ? undefined : 'group'}
      aria-labelledby={isRoot ? undefined : id}
      aria-describedby={`${id}-hint ${id}-violations`}
      className={styles.group}
    >
      {!isRoot && (
        <div className={styles.heading}>
          <span id={id} className={styles.grow}>
            {slot.label}
          </span>
          {props.actions}
          {slot.actions}
        </div>
      )}
      <div id={`${id}-hint`} className={styles.hint}>
        {description}
      </div>
      <div
        tabIndex={-1}
        data-group-fault={violations.length > 0 || undefined}
        className={styles.faults}
      >
        <Violations id={`${id}-violations`} violations={violations} />
      </div>
      <div className={isRoot ? styles.members : styles.nested}>{children}</div>
    </div>
  );
}

export function Action(props: {
  icon: RemixiconComponentType;
  label: string;
  /** Tells `useFocusLater` which it is. */
  name?: string;
  isDisabled?: boolean;
  onPress(): void;
}) {
  const { icon: Icon, label, name, ...rest } = props;
  return (
    <ButtonIcon
      {...rest}
      variant="tertiary"
      size="small"
      icon={<Icon />}
      aria-label={label}
      data-action={name}
    />
  );
}

/** The first control of a value, rather than its buttons. */
export const FIRST_CONTROL =
  ':is(input, textarea, button):enabled:not([data-action], [tabindex="-1"])';

/** Moves the focus after the next render, as the button that has it may go. The first selector that matches counts. */
export function useFocusLater() {
  const root = useRef<HTMLDivElement>(null);
  const wanted = useRef<string[]>([]);
  useEffect(() => {
    const selectors = wanted.current.splice(0);
    selectors
      .map(it => root.current?.querySelector<HTMLElement>(it))
      .find(Boolean)
      ?.focus();
  });
  const focusLater = (...selectors: string[]) =>
    void (wanted.current = selectors);
  return { root, focusLater };
}
