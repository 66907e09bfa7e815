export * from './decodeText';
export * from './parseCatalogInfo';
export * from './parseYaml';
export * from './pasteMistake';
