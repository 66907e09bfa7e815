import { Card } from '@backstage/ui';
import type { ReactNode } from 'react';
import styles from './Table.module.css';

/** A table in a card, which scrolls sideways where its columns do not fit. */
export function Table(props: {
  label: string;
  columns: string[];
  className?: string;
  /** Leaves the card out, for a table that is in one already. */
  bare?: boolean;
  children: ReactNode;
}) {
  const { label, columns, className = '', bare, children } = props;
  const table = (
    <div
      role="group"
      aria-label={label}
      // eslint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- The keyboard must be able to scroll it.
      tabIndex={0}
      className={styles.scroller}
    >
      <table className={`${styles.table} ${className}`} aria-label={label}>
        <thead>
          <tr>
            {columns.map((column, index) => (
              <th key={index} scope="col">
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
  return bare ? table : <Card className={styles.card}>{table}</Card>;
}
