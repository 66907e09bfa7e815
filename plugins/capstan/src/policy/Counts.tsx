import {
  isKind,
  POLICY_RESULTS,
  type PolicyCounts,
  type PolicySummaryResponse,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { Note } from '../shared/Note';
import { refKey } from '../shared/objectRefs';
import { StatusLabel } from '../shared/StatusLabel';
import { formatNumber } from '../shared/words';
import styles from './Policy.module.css';
import {
  describeSeverities,
  describeVerdict,
  RESULTS,
  STATUSES,
} from './words';

/** Zeros are left out, as they would mislead when results are missing. */
export function Counts({ counts }: { counts: PolicyCounts }) {
  const results = POLICY_RESULTS.filter(it => counts.results[it] > 0);
  if (results.length === 0) return null;
  return (
    <dl className={styles.counts}>
      {results.map(result => {
        const { icon: Icon, label, tone } = RESULTS[result];
        return (
          <div key={result} data-tone={tone}>
            <dt>
              <Icon size={14} aria-hidden />
              {label}
            </dt>
            <dd>
              <b>{formatNumber(counts.results[result])}</b>{' '}
              {result === 'fail' && (
                <Note>{describeSeverities(counts.severities)}</Note>
              )}
            </dd>
          </div>
        );
      })}
    </dl>
  );
}

/** An entity's status, what it means, and its counts. */
export function Verdict({ status, counts }: PolicySummaryResponse) {
  const { meaning, ...label } = STATUSES[status] ?? STATUSES.unknown;
  return (
    <div className={styles.verdict}>
      <div role="status" aria-label="Policy status" className={styles.line}>
        <StatusLabel {...label} /> {meaning}
      </div>
      <Counts counts={counts} />
    </div>
  );
}

const PLACEMENTS_SHOWN = 6;

/** The status of each workload. A Service is named only if it has results. */
export function Placements({ placements }: PolicySummaryResponse) {
  const all = placements.filter(
    it =>
      !isKind(it, 'Service') || Object.values(it.counts.results).some(Boolean),
  );
  if (all.length < 2) return null;
  return (
    <ul className={styles.placements} aria-label="Status by workload">
      {all.slice(0, PLACEMENTS_SHOWN).map(it => (
        <li key={refKey(it)} className={styles.line}>
          <span>
            {it.environment ?? it.cluster}{' '}
            <Note title={`${it.kind} in ${it.cluster}`}>{it.name}</Note>
          </span>
          <StatusLabel {...describeVerdict(it)} />
        </li>
      ))}
      {all.length > PLACEMENTS_SHOWN && (
        <li>
          <Note>
            And {all.length - PLACEMENTS_SHOWN} more in the Deployments tab
          </Note>
        </li>
      )}
    </ul>
  );
}
