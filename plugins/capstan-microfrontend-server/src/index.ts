/**
 * Serves the shell page, context areas and files of a cluster's microfrontends.
 *
 * @packageDocumentation
 */
export { capstanModuleMicrofrontendServer as default } from './module';
export { capstanMicrofrontendServer } from './plugin';
