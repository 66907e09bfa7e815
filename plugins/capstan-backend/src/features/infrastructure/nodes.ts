import {
  nodesOf,
  type InfrastructureNode,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { objectKey } from '@capstan-gitops/core';

export type Ref = Required<ObjectRef>;

export const nodeAt = (tree: InfrastructureNode, object: ObjectRef) =>
  nodesOf(tree).find(it => objectKey(it) === objectKey(object));

/** Kubernetes records the Events of a cluster-scoped object in `default`. */
export const eventsNamespaceOf = ({ namespace }: ObjectRef) =>
  namespace || 'default';
