import { RiArrowRightSLine } from '@remixicon/react';
import { Fragment } from 'react';
import { CopyableCode } from '../shared/CopyableCode';
import { NoteLine } from '../shared/Note';
import { Table } from '../shared/Table';
import { Age } from '../shared/Time';
import { type Branch, elementId, flatten } from './branches';
import styles from './Infrastructure.module.css';
import { NodeDetails } from './NodeDetails';
import { NodeStatus } from './NodeStatus';
import type { TreeViewProps } from './TreeGraph';
import { labelOf, nameOf } from './words';

const COLUMNS = ['Object', 'Part', 'Health', 'External name', 'Message'];
const MAX_INDENT = 5;

/** A tree with one row for each node. The selected one opens into its details. */
export function TreeTable(props: TreeViewProps) {
  const { label, root, selected } = props;
  return (
    <Table bare label={label} columns={COLUMNS} className={styles.table}>
      {flatten(root).map(branch => (
        <Fragment key={branch.id}>
          <Row {...props} branch={branch} />
          {branch.id === selected && (
            <tr className={styles.opened}>
              <td colSpan={COLUMNS.length}>
                <NodeDetails node={branch.node} />
              </td>
            </tr>
          )}
        </Fragment>
      ))}
    </Table>
  );
}

function Row(props: TreeViewProps & { branch: Branch }) {
  const { id, node, level, parent } = props.branch;
  const isSelected = id === props.selected;
  const isAged = node.health !== 'healthy' && !node.stale;
  return (
    <tr>
      <th scope="row">
        <button
          type="button"
          id={elementId(props.root.id, id)}
          className={styles.opener}
          style={{ marginLeft: `${Math.min(level - 1, MAX_INDENT)}rem` }}
          aria-expanded={isSelected}
          aria-label={
            labelOf(node) + (parent ? `, part of ${labelOf(parent.node)}` : '')
          }
          onClick={() => props.onSelect(isSelected ? undefined : id)}
        >
          <RiArrowRightSLine size={16} aria-hidden />
          <span>
            <b>{nameOf(node)}</b>
            <span className={styles.kind}>{node.kind}</span>
          </span>
        </button>
      </th>
      <td>{node.partName}</td>
      <td>
        <NodeStatus node={node} />
        {isAged && node.since && (
          <NoteLine>
            <Age before="for " time={node.since} />
          </NoteLine>
        )}
      </td>
      <td>
        {node.externalName && <CopyableCode>{node.externalName}</CopyableCode>}
      </td>
      <td>
        <div className={styles.clamped}>{node.message}</div>
      </td>
    </tr>
  );
}
