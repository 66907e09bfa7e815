import { parseEntityRef } from '@backstage/catalog-model';
import { useEntityRefLink } from '@backstage/plugin-catalog-react';
import { Link } from '@backstage/ui';
import type {
  PolicyObject,
  PolicyRow,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { ExternalLink } from '../shared/ExternalLink';
import { Fold } from '../shared/Fold';
import { Note } from '../shared/Note';
import { StatusLabel } from '../shared/StatusLabel';
import { Age } from '../shared/Time';
import { count, joinFacts } from '../shared/words';
import styles from './Policy.module.css';
import { RESULTS, SEVERITIES, STATUSES, teamName } from './words';

export type Row = PolicyRow & { entityRef?: string; owner?: string };

/** One fault. `brief` leaves out its objects. */
export function ResultRow({ row, brief }: { row: Row; brief?: boolean }) {
  const { policy, rule, severity, occurrences, entityRef, owner } = row;
  const { fixedVersion } = row.properties;
  const linkTo = useEntityRefLink();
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
          {entityRef && (
            <Link
              href={`${linkTo(parseEntityRef(entityRef))}/policy`}
              title={entityRef}
              weight="bold"
            >
              {parseEntityRef(entityRef).name}
            </Link>
          )}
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
          {row.time && (
            <>
              <Age time={row.time} /> ago
            </>
          )}
        </Note>
      </div>
    </li>
  );
}

function nameOf({ kind, name, namespace }: PolicyObject) {
  if (kind || name) return `${kind} ${name}`.trim();
  return namespace ? 'The whole namespace' : 'The whole cluster';
}

function Affected({ objects, objectCount, environments, properties }: Row) {
  const what =
    objectCount === 1 && objects[0]
      ? nameOf(objects[0])
      : count(objectCount, 'object');
  const where = environments.length > 0 ? ` in ${environments.join(', ')}` : '';
  return (
    <Fold summary={<Note>{what + where}</Note>}>
      <ul className={styles.objects} aria-label="Affected objects">
        {objects.map(it => (
          <li
            key={[it.cluster, it.namespace, it.group, it.kind, it.name].join(
              '/',
            )}
          >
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
            {it.message && (
              <div>
                <Note>{it.message}</Note>
              </div>
            )}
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
      {Object.keys(properties).length > 0 && (
        <Note>
          {joinFacts(
            ...Object.entries(properties).map(entry => entry.join(': ')),
          )}
        </Note>
      )}
    </Fold>
  );
}
