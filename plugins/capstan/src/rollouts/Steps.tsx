import type { RolloutStep } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  RiCheckboxBlankCircleLine,
  RiCheckboxCircleFill,
  RiRecordCircleLine,
} from '@remixicon/react';
import styles from './Steps.module.css';

const MARKS = {
  done: { icon: RiCheckboxCircleFill, label: 'Done' },
  current: { icon: RiRecordCircleLine, label: 'Now' },
  pending: { icon: RiCheckboxBlankCircleLine, label: 'To come' },
};

/** A canary's steps as a timeline. */
export function Steps({ steps }: { steps: RolloutStep[] }) {
  return (
    <ol className={styles.steps} aria-label="Steps">
      {steps.map(({ label, state }, index) => {
        const mark = MARKS[state] ?? MARKS.pending;
        return (
          <li
            key={index}
            className={styles.step}
            data-state={state}
            aria-current={state === 'current' ? 'step' : undefined}
          >
            <mark.icon size={16} role="img" aria-label={mark.label} />
            <span>{label}</span>
          </li>
        );
      })}
    </ol>
  );
}
