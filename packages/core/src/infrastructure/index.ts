export * from './recordedInstances';
export * from './instanceRelations';
