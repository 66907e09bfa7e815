import { Text } from '@backstage/ui';
import type {
  ClusterStatus,
  SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { Panel } from '../shared/Panel';
import { StatusLabel } from '../shared/StatusLabel';
import { Age } from '../shared/Time';
import { count, formatNumber, joinFacts, listSome } from '../shared/words';
import { type SourceStatus, statusOf } from '../sources/outages';
import { SourceAlerts } from '../sources/SourceAlerts';
import { describeSource } from '../sources/sourceStatus';
import styles from './ClusterPanel.module.css';

const WORST_FIRST: SourceStatus[] = [
  'forbidden',
  'stale',
  'connecting',
  'live',
];
const NAMESPACES_NAMED = 5;

/** A cluster has dozens of sources, so those in trouble come first. */
function worstFirst(a: SourceState, b: SourceState): number {
  return (
    WORST_FIRST.indexOf(statusOf(a)) - WORST_FIRST.indexOf(statusOf(b)) ||
    a.kind.localeCompare(b.kind, 'en')
  );
}

export function ClusterPanel({ cluster }: { cluster: ClusterStatus }) {
  const { name, environment, namespaces, sources } = cluster;
  const worst = WORST_FIRST.find(status =>
    sources.some(source => statusOf(source) === status),
  );
  const objects = sources.reduce((sum, source) => sum + source.objects, 0);
  const isAbsent = (source: SourceState) =>
    statusOf(source) === 'not-installed';
  const absent = new Set(sources.filter(isAbsent).map(({ kind }) => kind));
  const facts = joinFacts(
    environment && `Environment ${environment}`,
    namespaces?.length
      ? `Only in ${listSome(namespaces, NAMESPACES_NAMED)}`
      : 'All namespaces',
    sources.some(source => source.listed) && count(objects, 'object'),
  );
  return (
    <Panel
      title={name}
      aside={worst && <StatusLabel {...describeSource(worst)} />}
    >
      <Text as="p" variant="body-small" color="secondary">
        {facts}
      </Text>
      <SourceAlerts sources={sources} />
      <table className={styles.table} aria-label={`Kinds watched in ${name}`}>
        <thead>
          <tr>
            <th scope="col">Kind</th>
            <th scope="col">State</th>
            <th scope="col">For</th>
            <th scope="col" className={styles.number}>
              Objects
            </th>
          </tr>
        </thead>
        <tbody>
          {sources
            .filter(it => !isAbsent(it))
            .sort(worstFirst)
            .map(source => (
              <SourceRow
                key={[source.group, source.kind, source.namespace].join('/')}
                source={source}
              />
            ))}
        </tbody>
      </table>
      {absent.size > 0 && (
        <Text as="p" variant="body-small" color="secondary">
          Not installed: {[...absent].sort().join(', ')}
        </Text>
      )}
    </Panel>
  );
}

function SourceRow({ source }: { source: SourceState }) {
  // A kind that was never listed has an unknown count, not zero.
  const objects = source.listed ? formatNumber(source.objects) : '–';
  return (
    <tr>
      <th scope="row" title={source.group}>
        {source.kind}
        {source.namespace && (
          <span className={styles.note}> in {source.namespace}</span>
        )}
      </th>
      <td title={source.reason} className={styles.state}>
        <StatusLabel {...describeSource(statusOf(source))} />
      </td>
      <td className={`${styles.note} ${styles.state}`}>
        <Age time={source.since} />
      </td>
      <td className={styles.number}>{objects}</td>
    </tr>
  );
}
