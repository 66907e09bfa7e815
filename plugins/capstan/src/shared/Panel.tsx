import { Card, Text } from '@backstage/ui';
import { type ReactNode, useId } from 'react';
import styles from './Panel.module.css';

/** Lays panels side by side, and one under another where there is no room. */
export function PanelGrid({ children }: { children: ReactNode }) {
  return <div className={styles.grid}>{children}</div>;
}

/** A named card, such as one environment or one cluster. */
export function Panel(props: {
  title: string;
  /** Matches the heading of the stock overview cards. */
  large?: boolean;
  aside?: ReactNode;
  className?: string;
  children: ReactNode;
}) {
  const id = useId();
  return (
    <Card
      role="group"
      aria-labelledby={id}
      className={`${styles.panel} ${props.className ?? ''}`}
    >
      <div className={styles.header}>
        <Text
          as="h3"
          id={id}
          variant={props.large ? 'title-x-small' : 'body-large'}
          weight="bold"
        >
          {props.title}
        </Text>
        {props.aside}
      </div>
      {props.children}
    </Card>
  );
}
