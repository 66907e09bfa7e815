export { proxiedPath } from './addresses';
export * from './cachingRules';
export * from './chooseBase';
export * from './contextArea';
export { proxiedFileOf, type ProxiedFile } from './proxyRoute';
export * from './shellPage';
export * from './upstream';
