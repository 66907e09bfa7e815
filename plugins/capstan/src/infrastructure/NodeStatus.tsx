import type { InfrastructureNode } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  RiCloseCircleLine,
  RiEyeOffLine,
  RiFocus3Line,
  RiKey2Line,
  RiScissorsCutLine,
} from '@remixicon/react';
import { HEALTH_STATUS, PlacementStatus } from '../health/PlacementStatus';
import { type Status, StatusLabel } from '../shared/StatusLabel';
import { type Branch, flatten } from './branches';
import styles from './Infrastructure.module.css';

const ABSENCES = {
  missing: { tone: 'warning', icon: RiCloseCircleLine, label: 'Missing' },
  unread: { tone: 'neutral', icon: RiEyeOffLine, label: 'Unread' },
} satisfies Record<string, Status>;

const TRUNCATED: Status = {
  tone: 'warning',
  icon: RiScissorsCutLine,
  label: 'More parts, left out',
};

export function toneOf(node: Pick<InfrastructureNode, 'health' | 'stale'>) {
  return (!node.stale && HEALTH_STATUS[node.health]?.tone) || 'neutral';
}

function Health({ node }: { node: InfrastructureNode }) {
  const absence = node.absence && ABSENCES[node.absence];
  if (absence) return <StatusLabel {...absence} />;
  return <PlacementStatus placement={node} />;
}

/** A node's health, and what is not shown below it. Each state has its own icon and words. */
export function NodeStatus({ node }: { node: InfrastructureNode }) {
  return (
    <span className={styles.labels}>
      <Health node={node} />{' '}
      {node.isCause && (
        <StatusLabel tone={toneOf(node)} icon={RiFocus3Line} label="Cause" />
      )}{' '}
      {node.hasSecrets && (
        <StatusLabel
          tone="neutral"
          icon={RiKey2Line}
          label="Has Secrets, not shown"
        />
      )}{' '}
      {node.isTruncated && <StatusLabel {...TRUNCATED} />}
    </span>
  );
}

/** A root's health, with what it does not cover: a healthy root may have parts that nobody can see. */
export function TreeStatus({ root }: { root: Branch }) {
  const nodes = flatten(root).map(it => it.node);
  const parts = nodes.slice(1);
  const stale = nodes.find(it => it.stale)?.stale;
  return (
    <span className={styles.labels}>
      <Health node={{ ...root.node, stale }} />
      {Object.entries(ABSENCES).map(([absence, status]) => {
        const { length } = parts.filter(it => it.absence === absence);
        const label = `${length} ${absence}`;
        return (
          length > 0 && <StatusLabel key={absence} {...status} label={label} />
        );
      })}
      {nodes.some(it => it.isTruncated) && (
        <StatusLabel {...TRUNCATED} label="Incomplete" />
      )}
    </span>
  );
}
