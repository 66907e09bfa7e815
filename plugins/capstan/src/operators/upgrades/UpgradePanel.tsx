import { parseEntityRef } from '@backstage/catalog-model';
import type {
  OperatorUpgrade,
  UnattachedInstances,
  UpgradeConcern,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { ReactNode } from 'react';
import { HEALTH_STATUS } from '../../health/PlacementStatus';
import { SmallButton } from '../../shared/controls';
import { CatalogLink } from '../../shared/entities';
import { Fold } from '../../shared/Fold';
import { Note } from '../../shared/Note';
import { Panel } from '../../shared/Panel';
import { Mark, MarkedLine, StaleMark } from '../../shared/StatusLabel';
import { count, listSome } from '../../shared/words';
import styles from '../Operators.module.css';
import { METHODS } from '../words';

const SHOWN = 6;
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
          <Note>{count(operator.crds, 'CRD')}</Note>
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
        <Affected {...operator} />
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
          {METHODS[method]}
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

const linkTo = (ref: string) => (
  <CatalogLink entityRef={ref}>
    {parseEntityRef(ref, { defaultKind: 'group' }).name}
  </CatalogLink>
);

function NotReady({ instances }: { instances: number }) {
  if (instances === 0) return null;
  return <Mark tone="danger" label={`${instances} not ready`} />;
}

function Unattached(props: UnattachedInstances) {
  const { cluster, namespace, instances, notReady } = props;
  return (
    <li>
      <div className={styles.line}>
        <span>
          {count(instances, 'instance')} in{' '}
          {namespace && (
            <>
              <b>{namespace}</b> of{' '}
            </>
          )}
          {cluster}
        </span>
        <NotReady instances={notReady} />
      </div>
    </li>
  );
}

function Affected(operator: OperatorUpgrade) {
  const { components, hiddenComponents, unattached, teams, usageKnown } =
    operator;
  const title =
    components.length > 0
      ? `Affects ${count(components.length, 'component')} of ${count(teams.length, 'team')}`
      : 'Affects';
  const loose = unattached.reduce((sum, it) => sum + it.instances, 0);
  const nothing = operator.restricted
    ? 'No component that you may read.'
    : 'Nothing: it has no instances.';
  const none = usageKnown ? nothing : 'Not known.';
  return (
    <div className={styles.stack}>
      {(components.length > 0 || loose === 0) && (
        <Column title={title} none={hiddenComponents > 0 ? undefined : none}>
          {components.map(({ entityRef, owner, crds, clusters, notReady }) => (
            <li key={entityRef}>
              <div>
                <b>{linkTo(entityRef)}</b>
                {owner && <> of {linkTo(owner)}</>}{' '}
                <NotReady instances={notReady} />
              </div>
              <Note>
                {listSome(crds, 3)}
                {clusters.length > 0 && ` in ${listSome(clusters, 3)}`}
              </Note>
            </li>
          ))}
        </Column>
      )}
      {hiddenComponents > 0 && (
        <Note>
          {count(hiddenComponents, 'component')} that you may not read.
        </Note>
      )}
      {loose > 0 && (
        <Column
          title={`Affects ${count(loose, 'instance')} without a component`}
        >
          {unattached.map((it, at) => (
            <Unattached key={at} {...it} />
          ))}
        </Column>
      )}
      {!usageKnown && (
        <Note>
          Some of its instances are not watched or cannot be read, so more may
          be affected.
        </Note>
      )}
    </div>
  );
}

function Column(props: {
  title: string;
  none?: string;
  children: ReactNode[];
}) {
  const { title, none, children } = props;
  const rest = children.slice(SHOWN);
  return (
    <div role="group" aria-label={title} className={styles.stack}>
      <h4 className={styles.heading}>{title}</h4>
      {children.length > 0 ? (
        <ul className={styles.list}>{children.slice(0, SHOWN)}</ul>
      ) : (
        none
      )}
      {rest.length > 0 && (
        <Fold summary={`${rest.length} more`}>
          <ul className={styles.list}>{rest}</ul>
        </Fold>
      )}
    </div>
  );
}
