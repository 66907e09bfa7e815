/**
 * Polyfea's resources, what follows from them, and what a context area shows.
 *
 * @packageDocumentation
 */
export { matchDisplayRules } from './areas/displayRules';
export type * from './areas/model';
export { dependencyClosure, selectArea } from './areas/selectArea';
export { admitsNamespace, oldestFirst } from './evaluation/binding';
export type * from './evaluation/model';
export * from './resources/model';
export { evaluateRegistry } from './evaluation/evaluateRegistry';
export * from './resources/kinds';
export { DEFAULT_CSP } from './resources/readClass';
export { MAX_MATCHER_DEPTH, MAX_MATCHERS } from './resources/readDisplayRules';
export { serviceUrl } from './resources/readMicroFrontend';
export * from './serving';
export type { MicrofrontendCatalogSettings } from './catalog/applicants';
export * from './catalog/facts';
export * from './catalog/MicrofrontendEntities';
export * from './catalog/registrations';
export * from './evaluation/statusUpdates';

export type * from './resources/pwa';
