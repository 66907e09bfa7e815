import {
  gravityOf,
  type InfrastructureCause,
  type InfrastructureNode,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { byKeys, refOf } from '@capstan-gitops/core';
import type { DraftNode } from './buildTree';

export const MAX_CAUSES = 20;

interface Culprit {
  node: DraftNode;
  depth: number;
}

function titleOf(node: DraftNode): string {
  const { kind, name, role, health, phase, absence } = node;
  const subject = `${kind} ${name}`.trim();
  if (node.title) return node.title;
  if (absence === 'missing') return `${subject} does not exist`;
  if (absence === 'unread') return `${subject} cannot be read`;
  if (health === 'paused') return `${subject} is paused`;
  if (health === 'unknown') return `The state of ${subject} is not known`;
  if (health !== 'degraded')
    return `${subject} is ${phase === 'Deleting' ? 'being deleted' : 'not ready'}`;
  return role === 'managed'
    ? `The provider of ${subject} reports an error`
    : `${subject} fails`;
}

/** Of equally grave ones, a controller's own words come first, then the deepest, then the oldest. */
const byGravity = byKeys<Culprit>(({ node, depth }) => [
  gravityOf(node),
  node.absence !== undefined,
  -depth,
  node.since ?? '~',
]);

/** Whether a node's state says no more than those of the culprits below it. */
function isExplained(node: DraftNode, below: Culprit[]): boolean {
  if (node.health === 'healthy') return true;
  // A parent that only waits is explained by a child, but not by one of which nothing is known.
  if (node.health === 'progressing')
    return below.some(it => it.node.health !== 'unknown');
  return below.some(
    it => it.node.health === node.health && it.node.message === node.message,
  );
}

/** The nodes that explain each node's state, gravest first. */
function findCulprits(
  node: DraftNode,
  depth: number,
  found: Map<DraftNode, Culprit[]>,
): Culprit[] {
  const below = node.children
    .filter(it => !(node.phase === 'Deleting' && it.absence === 'missing'))
    .flatMap(it => findCulprits(it, depth + 1, found))
    // A ready parent has the last word, unless a part fails.
    .filter(it => node.health !== 'healthy' || it.node.health === 'degraded');
  const all = isExplained(node, below) ? below : [{ node, depth }, ...below];
  found.set(node, all.sort(byGravity));
  return all;
}

function toCause({ node }: Culprit): InfrastructureCause {
  const { role, message, since } = node;
  return {
    object: refOf(node),
    role,
    health: node.health === 'healthy' ? 'unknown' : node.health,
    title: titleOf(node),
    message,
    since,
  };
}

/** Finds the deepest reasons that a tree is not ready, and marks the way to them. */
export function withCauses(tree: DraftNode) {
  const culpritsOf = new Map<DraftNode, Culprit[]>();
  const culprits = findCulprits(tree, 0, culpritsOf);
  const gravest = new Set(
    culprits
      .map(it => it.node)
      .filter(it => it.health === culprits[0].node.health),
  );

  /** A controller does not pass a part's error up, so that is done here. */
  function raised(own: DraftNode): InfrastructureNode {
    const { title, ...fields } = own;
    const node = { ...fields, children: own.children.map(raised) };
    if (gravest.has(own)) return { ...node, isCause: true };
    const worst = culpritsOf.get(own)?.at(0)?.node;
    if (worst?.health !== 'degraded' || own.health === 'paused') return node;
    const message = [titleOf(worst), worst.message].filter(Boolean).join(': ');
    return { ...node, health: 'degraded', message, since: worst.since };
  }

  return {
    ...raised(tree),
    causes: culprits.slice(0, MAX_CAUSES).map(toCause),
  };
}
