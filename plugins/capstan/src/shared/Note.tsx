import type { ReactNode } from 'react';
import styles from './Note.module.css';

/** Small secondary text. */
export function Note(props: { title?: string; children: ReactNode }) {
  return (
    <span className={styles.note} title={props.title}>
      {props.children}
    </span>
  );
}
