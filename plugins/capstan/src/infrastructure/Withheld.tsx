import { EntityRefLink } from '@backstage/plugin-catalog-react';
import type { WithheldInfrastructure } from '@capstan-gitops/backstage-plugin-capstan-common';
import { RiLockLine } from '@remixicon/react';
import { HEALTH_STATUS } from '../health/PlacementStatus';
import { Panel } from '../shared/Panel';
import { StatusLabel } from '../shared/StatusLabel';
import { DependencyMark } from './DependencyMark';
import styles from './Infrastructure.module.css';

export const withheldKey = (it: WithheldInfrastructure) =>
  JSON.stringify([it.dependency, it.environment, it.owner]);

export function WithheldStatus({ isFailing }: WithheldInfrastructure) {
  return (
    <span className={styles.labels}>
      {isFailing && <StatusLabel {...HEALTH_STATUS.degraded} />}
      <StatusLabel tone="neutral" icon={RiLockLine} label="Owners only" />
    </span>
  );
}

export function WhomToAsk({ owner, reason }: WithheldInfrastructure) {
  if (!owner) return <span>{reason}</span>;
  return (
    <span>
      Ask its owner, <EntityRefLink entityRef={owner} hideIcon />.
    </span>
  );
}

/** In place of a tree that only its owners may see. */
export function WithheldPanel(withheld: WithheldInfrastructure) {
  const { environment, dependency } = withheld;
  return (
    <Panel
      title={`Another team’s infrastructure${environment ? ` in ${environment}` : ''}`}
      className={styles.panel}
      aside={<WithheldStatus {...withheld} />}
    >
      <div className={styles.labels}>
        <DependencyMark entityRef={dependency} />
        <WhomToAsk {...withheld} />
      </div>
    </Panel>
  );
}
