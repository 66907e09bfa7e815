import { Card, Skeleton, Text } from '@backstage/ui';
import type { RemixiconComponentType } from '@remixicon/react';
import type { ReactNode } from 'react';
import styles from './Placeholder.module.css';

interface PlaceholderProps {
  icon: RemixiconComponentType;
  title: string;
  failed?: boolean;
  action?: ReactNode;
  children?: ReactNode;
}

/** Replaces missing data with the reason, which screen readers announce. */
export function Placeholder(props: PlaceholderProps) {
  const { icon: Icon, title, failed, action, children } = props;
  return (
    <Card>
      <div
        role={failed ? 'alert' : 'status'}
        className={styles.placeholder}
        data-failed={failed}
      >
        <Icon size={28} className={styles.icon} aria-hidden />
        <Text as="p" variant="body-large" weight="bold">
          {title}
        </Text>
        {children && <p className={styles.explanation}>{children}</p>}
        {action}
      </div>
    </Card>
  );
}

export function Loading({ subject }: { subject: string }) {
  return (
    <Card>
      <div role="status" className={styles.loading}>
        <Text color="secondary">Loading the {subject}…</Text>
        <Skeleton width="70%" height={14} />
        <Skeleton width="55%" height={14} />
      </div>
    </Card>
  );
}
