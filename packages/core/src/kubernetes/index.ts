export * from './builtInKinds';
export * from './fields';
export * from './kinds';
export * from './labelSelector';
export * from './objectRef';
export * from './ownership';
export * from './replicaSets';
export * from './text';
