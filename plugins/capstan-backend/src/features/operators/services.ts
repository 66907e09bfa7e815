import type { OwnedObjects } from '@capstan-gitops/backstage-plugin-capstan-node';
import type { ReplicaSet } from '@capstan-gitops/core';
import type { SharedServices } from '../../services/SharedServices';
import { ClusterReads } from './ClusterReads';
import type { ComposedUsage } from './ComposedUsage';
import { OperatorNames } from './OperatorNames';

/** What the page of a definition's API needs. It works without operators. */
export interface DefinitionServices extends SharedServices {
  composed: ComposedUsage;
  reads: ClusterReads;
}

export interface OperatorServices extends DefinitionServices {
  names: OperatorNames;
  replicaSets?: OwnedObjects<ReplicaSet>;
}
