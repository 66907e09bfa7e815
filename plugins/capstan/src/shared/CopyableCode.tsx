import { ButtonIcon } from '@backstage/ui';
import styles from './Code.module.css';
import { useCopy } from './useCopy';

/** A name to paste into another tool, with a button that copies it. */
export function CopyableCode({ children }: { children: string }) {
  const { ref, Icon, button } = useCopy(children);
  return (
    <span className={styles.copyable}>
      <code ref={ref} className={styles.code}>
        {children}
      </code>
      <ButtonIcon
        {...button}
        variant="tertiary"
        size="small"
        className={styles.copy}
        icon={<Icon aria-hidden />}
      />
    </span>
  );
}
