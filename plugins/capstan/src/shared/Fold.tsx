import { RiArrowRightSLine } from '@remixicon/react';
import { type ReactNode, useState } from 'react';
import styles from './Fold.module.css';

/**
 * Detail that can be folded away, and costs nothing to render while it is.
 * It follows `open` until the reader has opened or closed it.
 */
export function Fold(props: {
  summary: ReactNode;
  open?: boolean;
  /** It does not close by itself, as it may hold the focus. */
  staysOpen?: boolean;
  children: ReactNode;
}) {
  const [chosen, choose] = useState<boolean>();
  const isOpen = chosen ?? props.open ?? false;
  if (props.staysOpen && isOpen && chosen === undefined) choose(true);
  return (
    <div>
      <button
        type="button"
        className={styles.summary}
        aria-expanded={isOpen}
        onClick={() => choose(!isOpen)}
      >
        <RiArrowRightSLine size={16} className={styles.arrow} aria-hidden />
        {props.summary}
      </button>
      {isOpen && <div className={styles.content}>{props.children}</div>}
    </div>
  );
}
