export * from './recordedInstances';
