import type { RemixiconComponentType } from '@remixicon/react';
import styles from './StatusLabel.module.css';

export interface Status {
  tone: 'success' | 'info' | 'warning' | 'danger' | 'neutral';
  icon: RemixiconComponentType;
  label: string;
}

/** A state as icon, words and colour, so that colour never stands alone. */
export function StatusLabel({ tone, icon: Icon, label }: Status) {
  return (
    <span className={styles.label} data-tone={tone}>
      <Icon size={14} aria-hidden />
      {label}
    </span>
  );
}
