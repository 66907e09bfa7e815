/**
 * Capstan's tabs, cards and pages, for Backstage's new frontend system.
 *
 * @packageDocumentation
 */
export { capstanPlugin as default } from './plugin';
