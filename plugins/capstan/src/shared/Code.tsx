import styles from './Code.module.css';

/** An annotation key or a setting, inside a sentence. */
export function Code({ children }: { children: string }) {
  return <code className={styles.code}>{children}</code>;
}
