export * from './fields';
export * from './kinds';
export * from './labelSelector';
export * from './objectRef';
export * from './ObjectsByName';

export * from './ownership';
export * from './replicaSets';
export * from './text';
