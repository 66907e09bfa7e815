export * from './fields';
export * from './kinds';
export * from './labelSelector';
export * from './objectRef';
export * from './shortening';
export * from './ObjectsByName';
export { controllerOf, type Controller, type Owned } from './ownership';
export { replicaSetKind, type ReplicaSet } from './replicaSets';
export * from './withMetadata';
