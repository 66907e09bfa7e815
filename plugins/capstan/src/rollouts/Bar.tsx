import styles from './Bar.module.css';

/** A filled share, with a mark where it should be. `text` says the same in words. */
export function Bar(props: {
  label: string;
  text: string;
  value: number;
  max: number;
  target?: number;
}) {
  const { label, text, value, max, target } = props;
  const percent = (amount: number) =>
    `${max > 0 ? Math.min(Math.max(amount / max, 0), 1) * 100 : 0}%`;
  return (
    <div
      role="meter"
      aria-label={label}
      aria-valuemin={0}
      aria-valuemax={max}
      aria-valuenow={value}
      aria-valuetext={text}
      className={styles.track}
    >
      <div className={styles.fill} style={{ width: percent(value) }} />
      {target !== undefined && (
        <div className={styles.target} style={{ left: percent(target) }} />
      )}
    </div>
  );
}
