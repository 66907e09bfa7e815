import { parseEntityRef } from '@backstage/catalog-model';
import { Button } from '@backstage/ui';
import type {
  OperatorUpgrade,
  UpgradeConcern,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { ReactNode } from 'react';
import { Fold } from '../../shared/Fold';
import { CatalogLink, Mark, StaleMark } from '../../shared/labels';
import { Note } from '../../shared/Note';
import { Panel } from '../../shared/Panel';
import { count, listSome } from '../../shared/words';
import styles from '../Operators.module.css';
import { METHODS } from '../words';

const SHOWN = 6;
const CONCERNS: Record<UpgradeConcern['type'], string> = {
  'version-drift': 'Version drift',
  'api-drift': 'API drift',
  'pending-upgrade': 'Upgrade pending',
  'deprecated-served': 'Deprecated version',
  'unmigrated-storage': 'Unmigrated storage',
};

export function UpgradePanel(props: {
  operator: OperatorUpgrade;
  clusters: string[];
  /** Clusters in which an operator's absence proves nothing. */
  unread: Set<string>;
  onOpen(): void;
}) {
  const { operator, clusters, unread, onOpen } = props;
  const { title, entityRef, installs, concerns } = operator;
  return (
    <Panel
      title={title}
      aside={
        <div className={styles.line}>
          <Note>{count(operator.crds, 'CRD')}</Note>
          {entityRef && (
            <CatalogLink entityRef={entityRef}>Catalog entry</CatalogLink>
          )}
          <Button
            variant="secondary"
            size="small"
            aria-label={`Health of ${title}`}
            onPress={onOpen}
          >
            Health
          </Button>
        </div>
      }
    >
      <div className={styles.upgrade}>
        <Column title="Versions">
          {clusters.map(cluster => {
            const install = installs.find(it => it.cluster === cluster);
            const absent = unread.has(cluster) ? 'not known' : 'not installed';
            return (
              <li key={cluster}>
                <div>
                  {cluster}:{' '}
                  {install?.versions.length ? (
                    <b>{install.versions.join(', ')}</b>
                  ) : (
                    <Note>{install ? 'version unknown' : absent}</Note>
                  )}{' '}
                  <StaleMark stale={install?.stale} />
                </div>
                {install && <Note>{METHODS[install.method]}</Note>}
              </li>
            );
          })}
        </Column>
        <Column title="Concerns" none="None found.">
          {concerns.map((it, at) => (
            <li key={at}>
              <div>
                <Mark tone="warning" label={CONCERNS[it.type] ?? it.type} />{' '}
                {it.message}
              </div>
            </li>
          ))}
        </Column>
        <Affected {...operator} />
      </div>
    </Panel>
  );
}

const linkTo = (ref: string) => (
  <CatalogLink entityRef={ref}>
    {parseEntityRef(ref, { defaultKind: 'group' }).name}
  </CatalogLink>
);

function Affected({ components, teams, usageKnown }: OperatorUpgrade) {
  const title =
    components.length > 0
      ? `Affects ${count(components.length, 'component')} of ${count(teams.length, 'team')}`
      : 'Affects';
  return (
    <div className={styles.stack}>
      <Column title={title} none={usageKnown ? 'No component.' : 'Not known.'}>
        {components.map(({ entityRef, owner, crds, clusters }) => (
          <li key={entityRef}>
            <div>
              <b>{linkTo(entityRef)}</b>
              {owner && <> of {linkTo(owner)}</>}
            </div>
            <Note>
              {listSome(crds, 3)} in {listSome(clusters, 3)}
            </Note>
          </li>
        ))}
      </Column>
      {!usageKnown && (
        <Note>
          Some of its instances are not watched or cannot be read, so more may
          be affected.
        </Note>
      )}
    </div>
  );
}

function Column({
  title,
  none,
  children,
}: {
  title: string;
  none?: string;
  children: ReactNode[];
}) {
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
