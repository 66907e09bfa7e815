import type { ReactNode } from 'react';
import styles from './Callout.module.css';
import { type Status, TONE_ICONS } from './StatusLabel';

/** One thing to notice inside a card, where a whole alert would be too loud. */
export function Callout(
  props: Pick<Status, 'tone' | 'icon'> & { children: ReactNode },
) {
  const { tone, icon: Icon = TONE_ICONS[tone], children } = props;
  return (
    <div className={styles.callout} data-tone={tone}>
      <Icon size={16} aria-hidden />
      <div>{children}</div>
    </div>
  );
}
