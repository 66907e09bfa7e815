export * from './fields';
export * from './kinds';
export * from './labelSelector';
export * from './objectRef';
export * from './shortening';
