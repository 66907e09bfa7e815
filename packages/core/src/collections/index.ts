export * from './firstOfEach';
export * from './Emitter';
export * from './getOrCreate';
export * from './sameItems';
export * from './SetMap';
export * from './shareParts';
export * from './sortedSet';
export * from './stableJson';
