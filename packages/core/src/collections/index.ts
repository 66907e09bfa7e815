export * from './SetMap';
export * from './stableJson';
