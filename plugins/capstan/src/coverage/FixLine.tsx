import type { CoverageFix } from '@capstan-gitops/backstage-plugin-capstan-common';
import { SmallButton } from '../shared/controls';
import { Note } from '../shared/Note';
import { useCopy } from '../shared/useCopy';
import styles from './Coverage.module.css';

/** YAML to paste, where it goes, and a button that copies it. */
export function FixLine({ where, line }: CoverageFix) {
  const { ref, word, Icon, button } = useCopy(line);
  return (
    <div className={styles.fix}>
      <code ref={ref} className={styles.line}>
        {line}
      </code>
      <SmallButton
        {...button}
        variant="tertiary"
        iconStart={<Icon aria-hidden />}
      >
        {word}
      </SmallButton>
      <Note>{where}</Note>
    </div>
  );
}
