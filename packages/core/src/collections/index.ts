export * from './SetMap';
export * from './sortedSet';
export * from './stableJson';
