export * from './firstOfEach';
export * from './Emitter';
export * from './SetMap';
export * from './shareParts';
export * from './sortedSet';
export * from './stableJson';
