import type {
  PolicyObject,
  PolicyOverviewRow,
  PolicyRow,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { TabLink } from '../shared/entities';
import { ExternalLink } from '../shared/ExternalLink';
import { Fold } from '../shared/Fold';
import { Note, NoteLine } from '../shared/Note';
import { refKey } from '../shared/objectRefs';
import { StatusLabel } from '../shared/StatusLabel';
import { Age } from '../shared/Time';
import { count, joinFacts } from '../shared/words';
import styles from './Policy.module.css';
import { RESULTS, SEVERITIES, STATUSES, teamName } from './words';

/** One fault. `brief` leaves out its objects. */
export function ResultRow(props: { row: PolicyOverviewRow; brief?: boolean }) {
  const { row, brief } = props;
  const { policy, rule, severity, occurrences, entityRef, owner } = row;
  const { fixedVersion } = row.properties;

  return (
    <li className={styles.row} aria-label={policy}>
      <div className={styles.outcome}>
        <StatusLabel {...(RESULTS[row.result] ?? STATUSES.unknown)} />
        {severity !== 'none' && (
          <span
            className={styles.severity}
            data-severity={row.result === 'fail' && severity}
          >
            {SEVERITIES[severity]}
          </span>
        )}
      </div>
      <div className={styles.fault}>
        <div className={styles.line}>
          {entityRef && <TabLink entityRef={entityRef} tab="policy" />}
          {!entityRef && owner && <span title={owner}>{teamName(owner)}:</span>}
          <b>
            <ExternalLink href={row.url}>{policy}</ExternalLink>
          </b>
          <Note>
            {joinFacts(
              rule !== policy && rule,
              row.package,
              fixedVersion && `fixed in ${fixedVersion}`,
            )}
          </Note>
          {row.stale && (
            <StatusLabel {...STATUSES.unavailable} label="Last known" />
          )}
        </div>
        {row.message && (
          <div className={brief ? styles.clipped : undefined}>
            {row.message}
          </div>
        )}
        {!brief && <Affected {...row} />}
      </div>
      <div className={styles.origin}>
        <Note>{joinFacts(row.engine, !brief && row.category)}</Note>
        <Note>
          {occurrences && occurrences > 1
            ? count(occurrences, 'time') + (row.time ? ', last ' : '')
            : ''}
          <Age time={row.time} after=" ago" />
        </Note>
      </div>
    </li>
  );
}

function nameOf({ kind, name, namespace }: PolicyObject) {
  if (kind || name) return `${kind} ${name}`.trim();
  return namespace ? 'The whole namespace' : 'The whole cluster';
}

function Affected({
  objects,
  objectCount,
  environments,
  properties,
}: PolicyRow) {
  const what =
    objectCount === 1 && objects[0]
      ? nameOf(objects[0])
      : count(objectCount, 'object');
  const where = environments.length > 0 ? ` in ${environments.join(', ')}` : '';
  const facts = Object.entries(properties).map(entry => entry.join(': '));
  return (
    <Fold summary={<Note>{what + where}</Note>}>
      <ul className={styles.objects} aria-label="Affected objects">
        {objects.map(it => (
          <li key={refKey(it)}>
            {nameOf(it)}{' '}
            <Note>
              {joinFacts(
                it.workload && `of ${it.workload.kind} ${it.workload.name}`,
                it.containers && `container ${it.containers.join(', ')}`,
                it.environment !== it.cluster && it.environment,
                [it.cluster, it.namespace].filter(Boolean).join(' / '),
                it.stale && 'last known',
              )}
            </Note>
            {it.message && <NoteLine>{it.message}</NoteLine>}
          </li>
        ))}
        {objectCount > objects.length && (
          <li>
            <Note>
              And {objectCount - objects.length} more, which the CSV export
              lists
            </Note>
          </li>
        )}
      </ul>
      {facts.length > 0 && <Note>{joinFacts(...facts)}</Note>}
    </Fold>
  );
}
