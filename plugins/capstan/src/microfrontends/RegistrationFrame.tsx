import type {
  ClassRow,
  MicroFrontendRow,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { ReactNode } from 'react';
import { Note } from '../shared/Note';
import { isFaulty } from './Loading';
import styles from './Microfrontends.module.css';
import { idOf } from './parts';
import { Origin, Phase } from './Status';

/** A registration's details, under its name and phase. */
export function RegistrationFrame(props: {
  kind: 'MicroFrontendClass' | 'MicroFrontend';
  row: ClassRow | MicroFrontendRow;
  children: ReactNode;
}) {
  const { kind, row, children } = props;
  return (
    <div
      role="group"
      aria-label={`${kind} ${idOf(row)}`}
      className={`${styles.stack} ${styles.registration}`}
    >
      <div className={styles.line}>
        <h4 className={styles.heading}>{idOf(row)}</h4>
        <Phase {...row} />
        {'loading' in row && isFaulty(row.loading) ? (
          <Note>Its phase is {row.phase}</Note>
        ) : (
          <Origin {...row} />
        )}
      </div>
      {children}
    </div>
  );
}
