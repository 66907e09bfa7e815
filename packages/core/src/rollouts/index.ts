export * from './actions';
export {
  analysisRunKind,
  experimentKind,
  type Experiment,
  type Run,
} from './analysis';
export { applicationKind, type Application } from './applications';
export * from './details';
export * from './episodes';
export { ownerMismatches } from './ownerMismatch';
export type { ActionContext } from './obstacles';
export { revisionsOf } from './revisions';
export * from './rightToAct';
export { rolloutStateOf, type RolloutState } from './state';
export * from './tracking';
export { versionsOf } from './versions';
