export * from './attribution/acrossClusters';
export { attributeCrds } from './attribution/attribute';
export { operatorId } from './attribution/identity';
export { farmOperatorName } from './attribution/knownOperators';
export type * from './attribution/model';
export * from './entities/choose';
export * from './entities/facts';
export * from './entities/names';
export * from './entities/OperatorEntities';
export * from './entities/remember';
export * from './health/activity';
export * from './health/conditions';
export * from './health/install';
export * from './health/installed';
export type { ServingContext } from './health/serving';
export * from './health/verdict';
export type { WebhookContext } from './health/webhooks';
export * from './kinds/crds';
export * from './kinds/instances';
export * from './kinds/packages';
export * from './kinds/roles';
export {
  webhookKinds,
  type AdmissionHook,
  type WebhookClient,
  type WebhookConfiguration,
  type WebhookRule,
} from './kinds/webhooks';
export * from './links/admitUse';
export * from './links/affected';
export * from './links/InstanceIndex';
export * from './schema/openApi';
export * from './schema/tree';
export * from './settings';
export * from './upgrades';
