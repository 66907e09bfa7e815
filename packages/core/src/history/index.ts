export { describeChange } from './describeChange';
export type { DeliverySync, RecordedVersion, SyncHistory } from './model';
export {
  awaitsSync,
  LAG_MS as DELIVERY_LAG_MS,
  type DeliveryFacts,
} from './origins';
export { verdictOf as templateVerdictOf, verdictWithPrimary } from './outcomes';
export {
  advanceRecord,
  neededVersions,
  type HistoryFacts,
  type Observation as TemplateObservation,
} from './record';
export { witnessedWrite, type TemplateRevision } from './writes';
