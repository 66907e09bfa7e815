import type {
  ArgoApplication,
  DeployedSource,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  RiAlertLine,
  RiCheckLine,
  RiErrorWarningLine,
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
import styles from './ArgoLine.module.css';

const SOURCE_TYPES: Partial<Record<DeployedSource['type'], string>> = {
  chart: 'chart',
  oci: 'OCI',
  hydrated: 'hydrated',
};

export function syncStatus({ sync, syncing }: ArgoApplication): Status {
  if (syncing) return { tone: 'info', icon: RiRefreshLine, label: 'Syncing' };
  if (sync === 'Synced')
    return { tone: 'neutral', icon: RiCheckLine, label: 'Synced' };
  if (sync === 'OutOfSync')
    return { tone: 'warning', icon: RiErrorWarningLine, label: 'Out of sync' };
  const label = sync === 'Unknown' ? 'Sync unknown' : sync;
  return { tone: 'neutral', icon: RiQuestionLine, label };
}

/** Only trouble has colour, so as not to compete with the placement's own health. */
function healthStatus(health: string): Status {
  if (['Degraded', 'Missing'].includes(health))
    return { tone: 'danger', icon: RiAlertLine, label: health };
  const label = health === 'Unknown' ? 'Health unknown' : health;
  return { tone: 'neutral', icon: RiPulseLine, label };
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

/** The Argo CD Application behind a placement, and what it last deployed. */
export function ArgoLine({ application }: { application: ArgoApplication }) {
  const { name, namespace, cluster, health, url, deployedAt, error } =
    application;
  return (
    <div role="group" aria-label="Argo CD" className={styles.argo}>
      <div className={styles.line}>
        <span>
          Argo CD{' '}
          <ExternalLink href={url} title={`${namespace}/${name} in ${cluster}`}>
            <b>{name}</b>
          </ExternalLink>
        </span>
        <StatusLabel {...syncStatus(application)} />
        <StatusLabel {...healthStatus(health)} />
        {deployedAt && (
          <Note>
            deployed <Age time={deployedAt} /> ago
          </Note>
        )}
      </div>
      {application.sources.map((source, index) => (
        <div key={index} className={styles.source}>
          <RiGitCommitLine size={16} aria-hidden />
          <span>
            <Commit source={source} />{' '}
            <Note>
              {[source.repository, source.path, SOURCE_TYPES[source.type]]
                .filter(Boolean)
                .join(' · ')}
            </Note>
          </span>
        </div>
      ))}
      {error && (
        <Callout tone="danger" icon={RiAlertLine}>
          <b>
            Last error
            {error.at && (
              <>
                , <Age time={error.at} /> ago
              </>
            )}
            :
          </b>{' '}
          {error.message}
        </Callout>
      )}
    </div>
  );
}
