import type {
  Health,
  InfrastructureNode,
  ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { objectKey } from '@capstan-gitops/core';

export type Ref = Required<ObjectRef>;

const GRAVITY: Health[] = [
  'degraded',
  'paused',
  'progressing',
  'unknown',
  'healthy',
];

/** Lower is graver. */
export const gravityOf = ({ health }: { health: Health }) =>
  GRAVITY.indexOf(health);

export const refOf = ({ cluster, group, kind, namespace, name }: Ref): Ref => ({
  cluster,
  group,
  kind,
  namespace,
  name,
});

export function nodesOf(node: InfrastructureNode): InfrastructureNode[] {
  return [node, ...node.children.flatMap(nodesOf)];
}

export const nodeAt = (tree: InfrastructureNode, object: ObjectRef) =>
  nodesOf(tree).find(it => objectKey(it) === objectKey(object));

/** Kubernetes records the Events of a cluster-scoped object in `default`. */
export const eventsNamespaceOf = ({ namespace }: ObjectRef) =>
  namespace || 'default';
