export { isSettled } from '../operators/settled';
export * from './KindFollower';
export * from './LastKnownStore';
export type * from './types';
