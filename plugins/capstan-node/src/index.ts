/**
 * The Capstan mirror of Kubernetes clusters, its configuration and its
 * extension points.
 *
 * @packageDocumentation
 */
export * from './config/clusterNames';
export * from './config/readCapstanConfig';
export {
  targetSettings,
  type FormsConfig,
  type GitSettings,
  type TargetSettings,
} from './config/forms';
export * from './forms/kindFormSource';
export * from './forms/service';
export { katalogsMigration } from './forms/storage';
export type * from './forms/types';
export { defineForm, type FormDefinition } from '@capstan-gitops/core/forms';
export * from './extensions/formSources';
export * from './extensions/providerApi';
export * from './extensions/microfrontendServer';
export * from './extensions/kindEntitySource';
export * from './extensions/entitySources';
export * from './extensions/workloadKinds';
export { GraphService } from './graph/GraphService';
export { IndexedKind } from './graph/IndexedKind';
export { OwnedObjects } from './graph/OwnedObjects';
export { ProviderErrors } from './graph/ProviderErrors';
export { graphServiceRef } from './graph/service';
export { toProviderWorkload } from './graph/toProviderWorkload';
export type * from './graph/types';
export type { WorkloadKind } from '@capstan-gitops/core';
export * from './infrastructure/InfrastructureIndexService';
export type * from './infrastructure/types';
export * from './instances/InstanceLinks';
export * from './lastKnown';
export type * from './mirror/types';
export { OffHeapGroupedMap } from './offHeap/OffHeapGroupedMap';
export { OffHeapMap } from './offHeap/OffHeapMap';
export {
  builtInCompositionProviders,
  builtInDeliveryProviders,
  builtInRolloutProviders,
} from './providers';
export { within } from './mirror/waiting';
export { observeMirror } from './mirror/metrics';
export { mirrorServiceRef } from './mirror/service';
export type * from './clusters/types';
export * from './clusters/extensionPoint';
export { kubernetesModuleCapstanClusters } from './mirror/stockLocatorsModule';
export { CATALOG_HOLDS_PATH, type PublishedHold } from './leader/holds';
export { openDatabase, type Migrations } from './leader/migrate';
export * from './leader/LeaderLease';
export { WorkLoop } from './leader/WorkLoop';
export { readObject, type Reading } from './mirror/readObject';
export {
  operatorIndexServiceRef,
  type OperatorIndexService,
} from './operators/OperatorIndexService';
export { isSettled, SETTLE_MS } from './mirror/settled';
export * from './operators/definitionApis';
export {
  packagesNeeded,
  type PackageFault,
  type PackageNeeds,
} from './operators/packageFaults';
export type * from './operators/types';
export type { MicrofrontendCluster } from './microfrontends/ClusterMicrofrontends';
export * from './microfrontends/MicrofrontendIndexService';
export * from './snapshot/takeSnapshot';
export type { ServedResource } from './snapshot/manifestApi';
