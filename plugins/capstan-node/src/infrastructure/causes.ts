import type {
  Health,
  InfrastructureCause,
  InfrastructureNode,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { byKeys } from '@capstan-gitops/core';

const GRAVITY: Health[] = ['degraded', 'paused', 'progressing', 'unknown'];
const MAX_CAUSES = 20;

function titleOf({ kind, name, role, health, absence }: InfrastructureNode) {
  const subject = `${kind} ${name}`.trim();
  if (absence === 'missing') return `${subject} does not exist`;
  if (absence === 'unread') return `${subject} cannot be read`;
  if (health === 'paused') return `${subject} is paused`;
  if (health !== 'degraded') return `${subject} is not ready`;
  return role === 'managed'
    ? `The provider of ${subject} reports an error`
    : `${subject} fails`;
}

/** The nodes that explain a node's state. A parent that only waits is explained by its children. */
function culpritsOf(node: InfrastructureNode): InfrastructureNode[] {
  const below = node.children.flatMap(culpritsOf);
  if (node.health === 'healthy')
    return below.filter(it => it.health === 'degraded');
  const isExplained =
    node.health === 'degraded'
      ? below.some(it => it.health === 'degraded')
      : node.health !== 'paused' && below.length > 0;
  return isExplained ? below : [node, ...below];
}

function toCause(node: InfrastructureNode): InfrastructureCause {
  const { cluster, group, kind, namespace, name, role, message, since } = node;
  return {
    object: { cluster, group, kind, namespace, name },
    role,
    health: node.health === 'healthy' ? 'unknown' : node.health,
    title: titleOf(node),
    message,
    since,
  };
}

const byGravity = byKeys<InfrastructureNode>(it => [
  GRAVITY.indexOf(it.health),
  it.since ?? '~',
]);

/** A controller does not pass a part's error up, so that is done here. */
function withFailuresRaised(
  node: InfrastructureNode,
  culprits: InfrastructureNode[],
): InfrastructureNode {
  const children = node.children.map(it => withFailuresRaised(it, culprits));
  if (culprits.includes(node)) return { ...node, children, isCause: true };
  const [worst] = culpritsOf(node).sort(byGravity);
  if (worst?.health !== 'degraded') return { ...node, children };
  const message = [titleOf(worst), worst.message].filter(Boolean).join(': ');
  return { ...node, children, health: 'degraded', message, since: worst.since };
}

/** Finds the deepest reasons that a tree is not ready, and marks the way to them. */
export function withCauses(tree: InfrastructureNode) {
  const culprits = culpritsOf(tree).sort(byGravity);
  const causes = culprits.slice(0, MAX_CAUSES).map(toCause);
  return { ...withFailuresRaised(tree, culprits), causes };
}
