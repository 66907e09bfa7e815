import {
  INSTANCE_LINK_LABELS,
  type InstancesResponse,
  type ResourceInstance,
  type ResourceRow,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { useState } from 'react';
import { reads } from '../../api/reads';
import { LiveContent } from '../../live/LiveContent';
import { useLiveData } from '../../live/useLiveData';
import { Code } from '../../shared/Code';
import { Note } from '../../shared/Note';
import { idOf } from '../../shared/objectRefs';
import { Pager } from '../../shared/Pager';
import { Mark, MarkedLine, StaleMark } from '../../shared/StatusLabel';
import { Age } from '../../shared/Time';
import { rangeOf } from '../../shared/urlFilter';
import { GapAlerts } from '../GapAlerts';
import styles from '../Operators.module.css';

const PAGE_SIZE = 10;
const TONES = { good: 'success', bad: 'danger', neutral: 'neutral' } as const;

/** The component's own instances of one CRD. */
export function Instances(props: { entityRef: string; row: ResourceRow }) {
  const { entityRef, row } = props;
  const [page, setPage] = useState(1);
  const live = useLiveData(
    reads.instances(entityRef, row.name, rangeOf(page, PAGE_SIZE)),
  );
  return (
    <section className={styles.stack} aria-label={`Instances of ${row.kind}`}>
      <h3 className={styles.heading}>This component’s instances</h3>
      <LiveContent live={live} subject="instances">
        {data => (
          <>
            <GapAlerts gaps={data.gaps} />
            <InstanceList {...data} />
          </>
        )}
      </LiveContent>
      <Pager
        page={page}
        pageSize={PAGE_SIZE}
        total={live.loaded?.data.total}
        onChange={setPage}
      />
    </section>
  );
}

function InstanceList({ items, watched, gaps }: InstancesResponse) {
  if (!watched) {
    return (
      <div>
        Not known: this kind is not watched. Its group is not in{' '}
        <Code>capstan.operators.instances.groups</Code>, it has no served
        version, or the cluster has too many kinds.
      </div>
    );
  }
  if (items.length === 0)
    return <div>{gaps.length > 0 ? 'Not known.' : 'None.'}</div>;
  return (
    <ul className={styles.list}>
      {items.map(it => (
        <Instance key={`${it.cluster}/${idOf(it)}`} {...it} />
      ))}
    </ul>
  );
}

function Instance(instance: ResourceInstance) {
  const { cluster, conditions, phase, error, stale } = instance;
  return (
    <li>
      <div className={styles.line}>
        <span>
          <b>{idOf(instance)}</b> in {cluster}
        </span>
        {instance.notReady && (
          <Mark tone="danger" label="Not ready" stale={stale} />
        )}
        {phase && <Mark tone="neutral" label={phase} stale={stale} />}
        <StaleMark stale={stale} />
      </div>
      <Note>
        {INSTANCE_LINK_LABELS[instance.linkedBy]} · created{' '}
        <Age time={instance.createdAt} /> ago
      </Note>
      {error && (
        <MarkedLine tone="warning" label="Could not be read">
          {error}
        </MarkedLine>
      )}
      {conditions?.length === 0 && !phase && (
        <Note>It reports no conditions.</Note>
      )}
      {conditions?.map((it, at) => (
        <div key={at}>
          <Mark
            tone={it.outdated ? 'neutral' : TONES[it.tone]}
            label={`${it.type}: ${it.status}`}
            stale={stale}
          />{' '}
          {[it.reason, it.message].filter(Boolean).join(': ')}{' '}
          {it.since && (
            <Note>
              for <Age time={it.since} />
            </Note>
          )}
          {it.outdated && <Note> (from before the last edit)</Note>}
        </div>
      ))}
    </li>
  );
}
