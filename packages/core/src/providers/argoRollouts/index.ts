export * from './actions';
export { analysisRunKind, experimentKind, type Run } from './analysis';
export { rolloutDetails } from './details';
export type { ActionContext } from './obstacles';
export { offerOf } from './offers';
export * from './placement';
export { rolloutKind, type RolloutState } from './state';
