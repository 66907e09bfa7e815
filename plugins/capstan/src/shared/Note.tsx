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

/** A `Note` on a line of its own. */
export function NoteLine(props: { className?: string; children: ReactNode }) {
  return (
    <div className={props.className}>
      <Note>{props.children}</Note>
    </div>
  );
}
