export * from './alerts';
export { ownerMismatches } from './ownerMismatch';
export { revisionsOf } from './revisions';
export * from './rightToAct';
export { versionsOf } from './versions';
