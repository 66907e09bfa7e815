import type { Evidence } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { StringMap } from '../../kubernetes';
import type { Workload } from '../../workloads/model';
import type {
  CompositionPackage,
  CompositionTemplate,
  PackageRevision,
} from '../compositionPackages/model';
import type {
  ClusterExtension,
  OperatorAbout,
  ServiceVersion,
  Subscription,
} from '../kinds/packages';
import type { AccountBinding, WriterRole } from '../kinds/roles';
import type { WebhookConfiguration } from '../kinds/webhooks';

export interface KindedWorkload extends Workload {
  kind: string;
}

/** All that one cluster shows about who runs its CRDs. */
export interface ClusterEvidence {
  serviceVersions: ServiceVersion[];
  subscriptions: Subscription[];
  extensions: ClusterExtension[];
  compositionPackages: CompositionPackage[];
  revisions: PackageRevision[];
  compositions: CompositionTemplate[];
  roles: WriterRole[];
  bindings: AccountBinding[];
  webhooks: WebhookConfiguration[];
  /** The Deployments, StatefulSets and DaemonSets that match. Each is decoded, so narrow them. */
  workloads(filter: {
    namespace?: string;
    labels?: StringMap;
    where?(name: string, podLabels: StringMap): boolean;
  }): KindedWorkload[];
  service(namespace: string, name: string): Workload | undefined;
  /** The name of the copy that runs in a workload's place, if a rollout controller has made one. */
  primaryOf?(workload: ManagerRef): string | undefined;
  /** The workload that a primary is the copy of. */
  targetOf?(primary: ManagerRef): KindedWorkload | undefined;
  /** Whether it is known that no workload of any kind runs as `namespace/name`. */
  isUnused(account: string): boolean;
}

export interface OperatorIdentity extends OperatorAbout {
  /** A valid entity name. */
  id: string;
}

export interface ManagerRef {
  kind: string;
  namespace: string;
  name: string;
}

/** Which operator a CRD belongs to in one cluster. */
export interface Attribution {
  operator: OperatorIdentity;
  evidence: Evidence;
  managers: ManagerRef[];
  /** The ServiceAccount, as `namespace/name`, of a manager that is gone. */
  unusedAccount?: string;
}
