import type { ReactNode } from 'react';
import { Fold } from '../shared/Fold';
import styles from './Operators.module.css';

const SHOWN = 6;

/** A titled list that folds away its tail. */
export function Column(props: {
  title: string;
  none?: string;
  children: ReactNode[];
}) {
  const { title, none, children } = props;
  const rest = children.slice(SHOWN);
  return (
    <div role="group" aria-label={title} className={styles.stack}>
      <h4 className={styles.heading}>{title}</h4>
      {children.length > 0 ? (
        <ul className={styles.list}>{children.slice(0, SHOWN)}</ul>
      ) : (
        none
      )}
      {rest.length > 0 && (
        <Fold summary={`${rest.length} more`}>
          <ul className={styles.list}>{rest}</ul>
        </Fold>
      )}
    </div>
  );
}
