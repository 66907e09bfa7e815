import { ButtonIcon } from '@backstage/ui';
import type { InfrastructureTree } from '@capstan-gitops/backstage-plugin-capstan-common';
import { RiCloseLine } from '@remixicon/react';
import { useMemo } from 'react';
import { Note } from '../shared/Note';
import { idOf } from '../shared/objectRefs';
import { Panel } from '../shared/Panel';
import { count, joinFacts } from '../shared/words';
import { elementId, flatten, toBranches } from './branches';
import { DependencyMark } from './DependencyMark';
import styles from './Infrastructure.module.css';
import { NodeDetails } from './NodeDetails';
import { NodeStatus, TreeStatus } from './NodeStatus';
import { TreeGraph, type TreeViewProps } from './TreeGraph';
import { TreeTable } from './TreeTable';
import { labelOf } from './words';

/** One instance, with all that it has made. */
export function TreePanel(
  props: Pick<TreeViewProps, 'selected' | 'onSelect'> & {
    tree: InfrastructureTree;
    isTable: boolean;
  },
) {
  const { tree, isTable, selected, onSelect } = props;
  const root = useMemo(() => toBranches(tree), [tree]);
  const label = `${labelOf(tree)} in ${tree.environment ?? tree.cluster}`;
  const view = { label, root, selected, onSelect };
  const all = flatten(root);
  return (
    <Panel
      title={label}
      className={styles.panel}
      aside={<TreeStatus root={root} />}
    >
      <div className={styles.labels}>
        <DependencyMark entityRef={tree.dependency} />
        <Note>
          {joinFacts(
            tree.title,
            tree.definition,
            tree.composition && `composition ${tree.composition}`,
            `${idOf(tree)} in cluster ${tree.cluster}`,
            all.length > 1 && count(all.length - 1, 'part'),
          )}
        </Note>
      </div>
      {isTable ? (
        <TreeTable {...view} />
      ) : (
        <div className={styles.sides}>
          <TreeGraph {...view} />
          <Selection {...view} />
        </div>
      )}
    </Panel>
  );
}

/** Beside the graph, or over its foot in a narrow window. */
function Selection({ root, selected, onSelect }: TreeViewProps) {
  if (!selected) {
    return (
      <div className={styles.hint}>
        <Note>Select an object for its details and Events.</Note>
      </div>
    );
  }
  const node = flatten(root).find(it => it.id === selected)?.node;
  function close() {
    const id = node && selected ? selected : root.id;
    document.getElementById(elementId(root.id, id))?.focus();
    onSelect(undefined);
  }
  return (
    <section aria-label="Selected object" className={styles.selection}>
      <div className={styles.title}>
        <b role="status">
          {node ? labelOf(node) : 'That object is no longer in this tree.'}
        </b>
        <ButtonIcon
          variant="tertiary"
          size="small"
          aria-label="Close the details"
          icon={<RiCloseLine />}
          onPress={close}
        />
      </div>
      {node && <NodeStatus node={node} />}
      {node && <NodeDetails node={node} />}
    </section>
  );
}
