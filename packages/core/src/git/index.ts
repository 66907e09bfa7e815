export * from './fileUrl';
export * from './repositoryUrl';
