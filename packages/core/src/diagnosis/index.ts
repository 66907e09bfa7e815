export { Clock, earliest, latest } from './Clock';
export * from './diagnose';
export type { Failure } from './failures';
export * from './kinds/claims';
export * from './kinds/endpoints';
export * from './kinds/jobs';
export { podVersionKind, readPod, type Pod } from './kinds/pods';
export {
  byLatest,
  readWarning,
  warningKind,
  type Warning,
} from './kinds/warnings';
export * from './summaries';
export * from './toDiagnoses';
export * from './withDiagnoses';
export * from './podSelector';
