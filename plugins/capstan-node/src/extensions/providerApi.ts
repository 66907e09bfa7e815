// What a provider is written with. The package exports all of it.
export * from './compositionProviders';
export * from './compositionVerdicts';
export * from './deliveryProviders';
export * from './deliverySources';
export * from './objectClient';
export * from './provider';
export * from './rolloutProviders';
export {
  annotationAt,
  clusterKindNamed,
  commitUrl,
  findCondition,
  generationOf,
  identityOf,
  kindNamed,
  labelAt,
  listAt,
  messageAt,
  numberAt,
  parseRepositoryUrl,
  privateValuesOf,
  shortened,
  stringAt,
  stringMapAt,
  timeAt,
  valueAt,
  withoutCredentials,
  withoutPrivateValues,
  withoutQuotedValues,
  type CompositionPackage,
  type CompositionTemplate,
  type DeliveryFailure,
  type DeliverySync,
  type KindSpec,
  type KubeObject,
  type PackageRelease,
  type PackageRevision,
  type PackageStatus,
  type Repository,
  type RolloutStatus,
  type Stoppage,
  type SyncHistory,
  type TeraSkyEntity,
  type TeraSkyInstanceSettings,
  type WorkloadStatus,
} from '@capstan-gitops/core';
