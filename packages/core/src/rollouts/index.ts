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
export type { Controller } from './ownership';
export * from './replicaSets';
export { revisionsOf } from './revisions';
export * from './rightToAct';
export { rolloutStateOf, type RolloutState } from './state';
export * from './tracking';
