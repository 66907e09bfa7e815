/**
 * Scaffolder actions that submit Capstan forms.
 *
 * @packageDocumentation
 */
export { scaffolderModuleCapstan as default } from './module';
