export * from './decodeText';
export * from './parseCatalogInfo';
export * from './parseJson';
export * from './parseYaml';
export * from './pasteMistake';
export { unquotedMessage } from './quoting';
export * from './readBounded';
