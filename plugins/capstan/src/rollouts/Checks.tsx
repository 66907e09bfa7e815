import type { RolloutChecks } from '@capstan-gitops/backstage-plugin-capstan-common';
import { Note, NoteLine } from '../shared/Note';
import { StatusLabel } from '../shared/StatusLabel';
import { Age } from '../shared/Time';
import { count } from '../shared/words';
import styles from './Checks.module.css';

/** What a release is checked for, and how near its failures are to a rollback. */
export function Checks({ checks }: { checks: RolloutChecks }) {
  const { names, failed, limit, failures } = checks;
  return (
    <div role="group" aria-label="Checks">
      <div className={styles.heading}>
        <b>Checks</b>
        {failed !== undefined && (
          <StatusLabel
            tone={failed > 0 ? 'warning' : 'neutral'}
            label={failed > 0 ? `${failed} failed` : 'None failed'}
          />
        )}
        <Note>Rolls back at {count(limit, 'failed check')}</Note>
      </div>
      <NoteLine>
        {names.join(', ') || 'No metric or webhook checks this release.'}
      </NoteLine>
      {failures.length > 0 && (
        <ul className={styles.failures} aria-label="Failed checks">
          {failures.map(({ message, at }, index) => (
            <li key={index}>
              {message}
              <Note>
                <Age before=" · " time={at} after=" ago" />
              </Note>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
