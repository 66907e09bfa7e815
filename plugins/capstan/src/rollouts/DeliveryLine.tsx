import type {
  Delivery,
  DeployedSource,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  RiCheckLine,
  RiGitCommitLine,
  RiPulseLine,
  RiQuestionLine,
  RiRefreshLine,
} from '@remixicon/react';
import { Callout } from '../shared/Callout';
import { ExternalLink } from '../shared/ExternalLink';
import { Note } from '../shared/Note';
import { type Status, StatusLabel } from '../shared/StatusLabel';
import { Age } from '../shared/Time';
import { joinFacts } from '../shared/words';
import { Actions } from './actions/Actions';
import styles from './DeliveryLine.module.css';

const SOURCE_TYPES: Partial<Record<DeployedSource['type'], string>> = {
  chart: 'chart',
  oci: 'OCI',
  hydrated: 'hydrated',
};

const SYNC_STATUS: Record<NonNullable<Delivery['sync']>, Status> = {
  syncing: { tone: 'info', icon: RiRefreshLine, label: 'Syncing' },
  synced: { tone: 'neutral', icon: RiCheckLine, label: 'Synced' },
  'out-of-sync': { tone: 'warning', label: 'Out of sync' },
  unknown: { tone: 'neutral', icon: RiQuestionLine, label: 'Sync unknown' },
};

export function SyncLabel({ sync }: Pick<Delivery, 'sync'>) {
  return sync ? (
    <StatusLabel {...(SYNC_STATUS[sync] ?? SYNC_STATUS.unknown)} />
  ) : null;
}

/** Only trouble has colour, so as not to compete with the placement's own health. */
export function DeliveryHealth({ health, phase }: Delivery) {
  const word = health.replace(/^./, it => it.toLocaleUpperCase('en-US'));
  const label = phase ?? (health === 'unknown' ? 'Health unknown' : word);
  return health === 'degraded' ? (
    <StatusLabel tone="danger" label={label} />
  ) : (
    <StatusLabel tone="neutral" icon={RiPulseLine} label={label} />
  );
}

/** A deployed commit or version, linked where it can be. */
export function Commit({ source }: { source: DeployedSource }) {
  const { url, revision, shortRevision } = source;
  if (!revision) return <Note>Not synced yet</Note>;
  return (
    <ExternalLink href={url} title={revision}>
      <code className={styles.commit}>{shortRevision ?? revision}</code>
    </ExternalLink>
  );
}

/** The object that delivers a placement, and what it last deployed. */
export function DeliveryLine({ delivery }: { delivery: Delivery }) {
  const { title, kind, name, namespace, cluster } = delivery;
  const { url, deployedAt, message, error } = delivery;
  return (
    <div role="group" aria-label={title} className={styles.delivery}>
      <div className={styles.line}>
        <span>
          {title}{' '}
          <ExternalLink
            href={url}
            title={`${kind} ${namespace}/${name} in ${cluster}`}
          >
            <b>{name}</b>
          </ExternalLink>
        </span>
        <SyncLabel sync={delivery.sync} />
        <DeliveryHealth {...delivery} />
        {deployedAt && (
          <Note>
            deployed <Age time={deployedAt} /> ago
          </Note>
        )}
      </div>
      {delivery.sources.map((source, index) => (
        <div key={index} className={styles.source}>
          <RiGitCommitLine size={16} aria-hidden />
          <span>
            <Commit source={source} />{' '}
            <Note>
              {joinFacts(
                source.repository,
                source.path,
                SOURCE_TYPES[source.type],
              )}
            </Note>
          </span>
        </div>
      ))}
      {message && message !== error?.message && <Note>{message}</Note>}
      {error && (
        <Callout tone="danger">
          <b>
            Last error
            <Age before=", " time={error.at} after=" ago" />:
          </b>{' '}
          {error.message}
        </Callout>
      )}
      <Actions part="delivery" object={delivery} offered={delivery} />
    </div>
  );
}
