export * from './permissions';
export * from './routes';
export * from './scaffolder';
export * from './schema';
export * from './values';
export * from './retirement';
