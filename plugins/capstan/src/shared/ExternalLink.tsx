import type { ReactNode } from 'react';
import styles from './ExternalLink.module.css';

/** A link to another tool, or only its text when there is no web address. */
export function ExternalLink(props: {
  href: string | undefined;
  title?: string;
  children: ReactNode;
}) {
  const { href, title, children } = props;
  if (!href || !/^https?:\/\//i.test(href))
    return <span title={title}>{children}</span>;
  return (
    <a
      className={styles.link}
      href={href}
      title={title}
      target="_blank"
      rel="noopener noreferrer"
    >
      {children}
    </a>
  );
}
