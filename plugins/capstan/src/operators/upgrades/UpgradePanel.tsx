import type {
  OperatorUpgrade,
  UpgradeConcern,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { HEALTH_STATUS } from '../../health/PlacementStatus';
import { SmallButton } from '../../shared/controls';
import { CatalogLink } from '../../shared/entities';
import { Note } from '../../shared/Note';
import { Panel } from '../../shared/Panel';
import { Mark, MarkedLine, StaleMark } from '../../shared/StatusLabel';
import { count, listSome } from '../../shared/words';
import { Affected } from '../Affected';
import { Column } from '../Column';
import styles from '../Operators.module.css';
import { METHODS } from '../words';

const CONCERNS: Record<UpgradeConcern['type'], string> = {
  degraded: 'Degraded',
  'instances-not-ready': 'Not ready',
  'upgrade-blocked': 'Upgrades blocked',
  'deprecated-release': 'Deprecated release',
  'version-drift': 'Version drift',
  'api-drift': 'API drift',
  'pending-upgrade': 'Upgrade pending',
  'deprecated-served': 'Deprecated version',
  'unmigrated-storage': 'Unmigrated storage',
};

export function UpgradePanel(props: {
  operator: OperatorUpgrade;
  clusters: string[];
  /** Clusters that cannot be read, so the operator may be installed there. */
  unread: Set<string>;
  onOpen(): void;
}) {
  const { operator, clusters, unread, onOpen } = props;
  const { title, entityRef, installs, concerns, restricted } = operator;
  const isJudged =
    unread.size === 0 && installs.every(it => it.health !== 'unknown');
  const noConcerns = isJudged
    ? 'None found.'
    : 'None found, but some checks could not be made.';

  function releaseIn(cluster: string) {
    const install = installs.find(it => it.cluster === cluster);
    if (install) return <Release key={cluster} {...install} />;
    const absent = unread.has(cluster) ? 'not known' : 'not installed';
    return (
      <li key={cluster}>
        <div>
          {cluster}: <Note>{absent}</Note>
        </div>
      </li>
    );
  }

  return (
    <Panel
      title={title}
      aside={
        <div className={styles.line}>
          {(operator.crds > 0 || !installs.some(it => it.label)) && (
            <Note>{count(operator.crds, 'CRD')}</Note>
          )}
          {entityRef && (
            <CatalogLink entityRef={entityRef}>Catalog entry</CatalogLink>
          )}
          {!restricted && (
            <SmallButton aria-label={`Health of ${title}`} onPress={onOpen}>
              Health
            </SmallButton>
          )}
        </div>
      }
    >
      <div className={styles.upgrade}>
        {restricted ? (
          <Note>
            You may not read this operator's versions, health or concerns.
          </Note>
        ) : (
          <>
            <Column title="Versions">{clusters.map(releaseIn)}</Column>
            <Column title="Concerns" none={noConcerns}>
              {concerns.map((it, at) => (
                <Concern key={at} {...it} />
              ))}
            </Column>
          </>
        )}
        <Affected {...operator} verb="Affects" />
      </div>
    </Panel>
  );
}

function Release(install: OperatorUpgrade['installs'][number]) {
  const { cluster, versions, wantedVersions, health, method, stale } = install;
  const isWanted = wantedVersions.length > 0;

  return (
    <li>
      <div>
        {cluster}:{' '}
        {versions.length > 0 ? (
          <b>{versions.join(', ')}</b>
        ) : (
          <Note>{isWanted ? 'no ready version' : 'version unknown'}</Note>
        )}
      </div>
      <div className={styles.line}>
        {stale ? (
          <StaleMark stale={stale} />
        ) : (
          <Mark {...HEALTH_STATUS[health]} />
        )}
        <Note>
          {install.label ?? METHODS[method]}
          {isWanted && ` · desired ${wantedVersions.join(', ')}`}
        </Note>
      </div>
    </li>
  );
}

function Concern({ type, message, clusters, isFault }: UpgradeConcern) {
  const hasFailed = type === 'pending-upgrade' && isFault;
  const label = hasFailed ? 'Upgrade failed' : (CONCERNS[type] ?? type);
  // A drift's message names its clusters.
  const place = type.endsWith('-drift') ? '' : ` in ${listSome(clusters, 2)}`;
  return (
    <li>
      <MarkedLine tone={isFault ? 'danger' : 'warning'} label={label + place}>
        {message}
      </MarkedLine>
    </li>
  );
}
