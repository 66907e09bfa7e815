import type {
  Diagnosis,
  Staleness,
  TemplateVersion,
  Versions,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { Commits } from '../changes/Commit';
import { Note } from '../shared/Note';
import { Moment } from '../shared/Time';
import styles from './Diagnoses.module.css';
import { mayBlameChange } from './words';

/** A workload's gravest failure, for a list. */
export function FirstCause(props: {
  diagnosis: Diagnosis;
  stale?: Staleness;
  /** The workload's last change, if the list knows it. */
  version?: TemplateVersion;
  versions?: Versions;
}) {
  const { diagnosis, stale, version, versions } = props;
  return (
    <div>
      <b>
        {stale && 'Last known: '}
        {diagnosis.title}
      </b>{' '}
      <span className={styles.since}>
        <Moment before="since " time={diagnosis.since} />
      </span>
      {version && mayBlameChange(diagnosis, versions) && (
        <>
          {' '}
          · last change: <Commits version={version} />
        </>
      )}
      <div className={styles.clamped}>
        <Note title={diagnosis.message}>{diagnosis.message}</Note>
      </div>
    </div>
  );
}
