/**
 * Capstan's tabs, cards and pages, for Backstage's legacy frontend system.
 *
 * @packageDocumentation
 */
export { hasMicrofrontends } from '../microfrontends/hasMicrofrontends';
export { isOperator, mayUseCrds } from '../operators/entityFilters';
export { hasProblems } from '../problems/hasProblems';
export { runsInKubernetes } from '../shared/runsInKubernetes';
export * from './entityParts';
export { CapstanFormFieldExtension } from './formField';
export * from './pages';
export { capstanApiFactory, capstanPlugin } from './plugin';
