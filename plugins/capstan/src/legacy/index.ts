/**
 * Capstan's tabs, cards and pages, for Backstage's legacy frontend system.
 *
 * @packageDocumentation
 */
export * from '../entityFilters';
export * from './entityParts';
export { CapstanFormFieldExtension } from './formField';
export * from './pages';
export { capstanApiFactory, capstanPlugin } from './plugin';
