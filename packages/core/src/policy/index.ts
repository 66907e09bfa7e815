export * from './ResultIndex';
export type { ObjectLookup } from './attach';
export * from './audits';
export { csvLines } from './csv';
export type { ReportSource } from './entries';
export { compareFaults, faultsOf, type Fault } from './faults';
export * from './filters';
export {
  constraintKind,
  CONSTRAINTS_GROUP,
  type Constraint,
} from './gatekeeper';
export {
  constraintTemplateKind,
  gatekeeperConfigKind,
  type ConstraintTemplate,
  type GatekeeperConfig,
} from './gatekeeperSetup';
export { isRetired, nativeRefKind, ownedKinds } from './ownerChain';
export * from './model';
export * from './narrowing';
export * from './ranking';
export { reportKinds } from './reports';
export { toRow } from './rows';
export { trivyKinds } from './trivy';
export { countFaults, policyVerdictOf, type Assessment } from './verdicts';
export { policyWarningsOf } from './warnings';
