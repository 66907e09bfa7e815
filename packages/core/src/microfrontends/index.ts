/**
 * Polyfea's resources, what follows from them, and what a context area shows.
 *
 * @packageDocumentation
 */
export { matchDisplayRules } from './areas/displayRules';
export type * from './areas/model';
export { selectArea } from './areas/selectArea';
export { admitsNamespace } from './evaluation/binding';
export type * from './evaluation/model';
export * from './resources/model';
export { evaluateRegistry } from './evaluation/evaluateRegistry';
export * from './resources/kinds';
export { DEFAULT_CSP, type FrontendClass } from './resources/readClass';
export { MAX_MATCHER_DEPTH } from './resources/readDisplayRules';
export type { MicroFrontend } from './resources/readMicroFrontend';
export type { WebComponent } from './resources/readWebComponent';
export * from './serving';
export * from './catalog/facts';
export * from './catalog/MicrofrontendEntities';
export * from './catalog/registrations';
export * from './evaluation/statusUpdates';

export type * from './resources/pwa';
