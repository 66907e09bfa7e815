export {
  applicationKind,
  trackedNames,
  type Application,
} from './applications';
export { deliveryStatusOf } from './delivery';
export { failureOf } from './failures';
export * from './offers';
export * from './operation';
export { pruneOptionIn } from './pruning';
export { resourceKey } from './resources';
export * from './specSources';
export { syncHistoryOf } from './syncHistory';
export * from './tracking';
export * from '../../workloads/annotations/trackingMarks';
