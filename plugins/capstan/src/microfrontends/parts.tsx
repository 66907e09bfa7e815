import { Fragment, type ReactNode } from 'react';
import { ExternalLink } from '../shared/ExternalLink';
import styles from './Microfrontends.module.css';

/** Labelled values. A label without a value is left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <dl className={styles.facts}>
      {Object.entries(facts)
        .filter(([, value]) => value)
        .map(([label, value]) => (
          <Fragment key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
    </dl>
  );
}

/** An address from a cluster. With its credentials hidden, it would lead nowhere. */
export function Address({ url }: { url: string }) {
  const href = url.includes('***') ? undefined : url;
  return <ExternalLink href={href}>{url}</ExternalLink>;
}
