import { RiArrowRightSLine } from '@remixicon/react';
import {
  type CSSProperties,
  type KeyboardEvent,
  useLayoutEffect,
  useRef,
  useState,
} from 'react';
import { type Branch, elementId, flatten, pathTo } from './branches';
import { NodeStatus, toneOf } from './NodeStatus';
import styles from './TreeGraph.module.css';
import { nameOf } from './words';

/** A larger tree grows downwards, where it needs no scrolling sideways. */
const ACROSS = { levels: 3, leaves: 8 };
/** More parts than this are set side by side in one box. */
const CROWD = 6;

export interface TreeViewProps {
  label: string;
  root: Branch;
  selected: string | undefined;
  onSelect(id: string | undefined): void;
}

/** Which branches are folded. Selecting a node opens the way to it. */
function useFolded({ root, selected }: TreeViewProps) {
  const [folded, setFolded] = useState<ReadonlySet<string>>(new Set());
  const [opened, setOpened] = useState(selected);
  const above = new Set(
    pathTo(root, selected)
      .slice(0, -1)
      .map(it => it.id),
  );
  if (opened !== selected) {
    setOpened(selected);
    setFolded(new Set([...folded].filter(id => !above.has(id))));
  }
  return { folded, setFolded, above };
}

/**
 * A tree as linked boxes, with one tab stop. The arrow keys move, open and close,
 * as in a file tree. Enter and Space select, and Escape clears the selection.
 */
export function TreeGraph(props: TreeViewProps) {
  const { label, root, selected, onSelect } = props;
  const { folded, setFolded, above } = useFolded(props);
  const [focused, setFocused] = useState<string>();
  const rows = flatten(root, folded);
  const current =
    rows.find(it => it.id === focused) ??
    rows.find(it => it.id === selected) ??
    root;
  const elementOf = (branch: Branch | undefined) =>
    branch && document.getElementById(elementId(root.id, branch.id));

  // When an update removes the node that has the focus, the focus stays in the tree.
  const active = useRef<Element | null>();
  const tree = useRef<HTMLDivElement>(null);
  active.current = tree.current?.querySelector(':focus');
  useLayoutEffect(() => {
    if (active.current?.isConnected === false)
      elementOf(current)?.focus({ preventScroll: true });
  });

  function toggle(branch: Branch) {
    if (branch.children.length === 0) return;
    const next = new Set(folded);
    if (!next.delete(branch.id)) next.add(branch.id);
    if (above.has(branch.id)) onSelect(undefined);
    setFolded(next);
  }

  const select = ({ id }: Branch) => onSelect(id === selected ? undefined : id);

  function onKeyDown(event: KeyboardEvent, branch: Branch) {
    const at = rows.indexOf(branch);
    const isOpen = branch.children.length > 0 && !folded.has(branch.id);
    const focus = (to: Branch | undefined) => elementOf(to)?.focus();
    const actions: Partial<Record<string, () => void>> = {
      ArrowDown: () => focus(rows[at + 1]),
      ArrowUp: () => focus(rows[at - 1]),
      ArrowRight: () => (isOpen ? focus(rows[at + 1]) : toggle(branch)),
      ArrowLeft: () => (isOpen ? toggle(branch) : focus(branch.parent)),
      Home: () => focus(root),
      End: () => focus(rows.at(-1)),
      Enter: () => select(branch),
      ' ': () => select(branch),
      Escape: () => selected && onSelect(undefined),
    };
    const action = actions[event.key];
    if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  }

  const all = flatten(root);
  const levels = Math.max(...all.map(it => it.level));
  const leaves = all.filter(it => it.children.length === 0).length;
  const isAcross = levels <= ACROSS.levels && leaves <= ACROSS.leaves;

  function draw(branch: Branch, index: number, siblings: Branch[]) {
    const { id, node, level, children } = branch;
    const isOpen = children.length > 0 ? !folded.has(id) : undefined;
    return (
      <div key={id} role="none" className={styles.branch} data-open={isOpen}>
        <div
          id={elementId(root.id, id)}
          role="treeitem"
          aria-level={level}
          aria-posinset={index + 1}
          aria-setsize={siblings.length}
          aria-expanded={isOpen}
          aria-selected={id === selected}
          tabIndex={branch === current ? 0 : -1}
          className={styles.node}
          data-tone={toneOf(node)}
          data-cause={node.isCause}
          data-absence={node.absence}
          onFocus={() => setFocused(id)}
          onClick={() => select(branch)}
          onKeyDown={event => onKeyDown(event, branch)}
        >
          <NodeText {...branch} />
          {isOpen !== undefined && (
            // For the pointer. The keyboard folds with the arrow keys.
            <span
              aria-hidden
              className={styles.fold}
              title={isOpen ? 'Hide its parts' : 'Show its parts'}
              onClick={event => {
                event.stopPropagation();
                toggle(branch);
              }}
            >
              {children.length}
              <RiArrowRightSLine size={14} />
            </span>
          )}
        </div>
        {isOpen && (
          <div
            role="none"
            className={styles.children}
            data-crowd={!isAcross && children.length > CROWD}
          >
            {children.map(draw)}
          </div>
        )}
      </div>
    );
  }

  return (
    <div className={styles.canvas}>
      <div
        ref={tree}
        role="tree"
        aria-label={label}
        className={isAcross ? styles.across : undefined}
        style={{ '--levels': levels } as CSSProperties}
      >
        {[root].map(draw)}
      </div>
    </div>
  );
}

function NodeText({ node }: Branch) {
  const { kind, partName, externalName, message } = node;
  return (
    <>
      <div className={styles.kind}>
        {kind}
        {partName && ` · ${partName}`}
      </div>{' '}
      <div className={styles.name}>{nameOf(node)}</div>{' '}
      {externalName && (
        <div className={styles.external} title={externalName}>
          {externalName}
        </div>
      )}{' '}
      <NodeStatus node={node} />{' '}
      {message && (node.isCause || node.absence === 'unread') && (
        <div className={styles.message}>{message}</div>
      )}
    </>
  );
}
