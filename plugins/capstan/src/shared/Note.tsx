import type { ReactNode } from 'react';
import styles from './Note.module.css';

/** Small, quiet words beside what matters. */
export function Note(props: { title?: string; children: ReactNode }) {
  return (
    <span className={styles.note} title={props.title}>
      {props.children}
    </span>
  );
}
