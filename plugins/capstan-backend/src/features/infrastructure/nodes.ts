import type {
  Health,
  InfrastructureNode,
  ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';

export type Ref = Required<ObjectRef>;

const GRAVITY: Health[] = [
  'degraded',
  'progressing',
  'paused',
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

/** Kubernetes records the Events of a cluster-scoped object in `default`. */
export const eventsNamespaceOf = ({ namespace }: ObjectRef) =>
  namespace || 'default';
