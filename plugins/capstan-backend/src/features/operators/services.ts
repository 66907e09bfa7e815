import type { OwnedObjects } from '@capstan-gitops/backstage-plugin-capstan-node';
import type { ReplicaSet } from '@capstan-gitops/core';
import type { SharedServices } from '../../services/SharedServices';
import { ClusterReads } from './ClusterReads';
import { OperatorNames } from './OperatorNames';

export interface OperatorServices extends SharedServices {
  names: OperatorNames;
  reads: ClusterReads;
  replicaSets?: OwnedObjects<ReplicaSet>;
}
