import { RiLinksLine } from '@remixicon/react';
import { TabLink } from '../shared/entities';
import { StatusLabel } from '../shared/StatusLabel';
import styles from './Infrastructure.module.css';

/** Says that an instance is another entity's, and links to that one. */
export function DependencyMark({ entityRef }: { entityRef?: string }) {
  if (!entityRef) return null;
  return (
    <span className={styles.labels}>
      <StatusLabel tone="neutral" icon={RiLinksLine} label="Dependency" />{' '}
      <TabLink entityRef={entityRef} tab="infrastructure" />
    </span>
  );
}
