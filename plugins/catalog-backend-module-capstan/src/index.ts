/**
 * Keeps the Backstage catalog true to what runs in Kubernetes.
 *
 * @packageDocumentation
 */
export { catalogModuleCapstan as default } from './module';
