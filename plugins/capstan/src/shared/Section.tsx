import { Text } from '@backstage/ui';
import { type ReactNode, useId } from 'react';
import styles from './Section.module.css';

export interface SectionProps {
  title: string;
  summary?: string | false;
  /** Goes at the far end of the heading's line. */
  aside?: ReactNode;
  children: ReactNode;
}

/** A named region of a page. */
export function Section({ title, summary, aside, children }: SectionProps) {
  const id = useId();
  return (
    <section aria-labelledby={id} className={styles.section}>
      <div className={styles.header}>
        <div className={styles.title}>
          <Text as="h2" id={id} variant="title-x-small" weight="bold">
            {title}
          </Text>
          {summary && <Text color="secondary">{summary}</Text>}
        </div>
        {aside}
      </div>
      {children}
    </section>
  );
}
