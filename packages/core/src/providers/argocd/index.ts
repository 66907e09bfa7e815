export {
  applicationKind,
  trackedNames,
  type Application,
} from './applications';
export { deliveryStatusOf } from './delivery';
export * from './tracking';
export * from '../../workloads/annotations/trackingMarks';
