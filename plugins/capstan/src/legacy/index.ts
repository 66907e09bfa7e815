/**
 * Capstan's tabs, cards and pages, for Backstage's legacy frontend system.
 *
 * @packageDocumentation
 */
export {
  hasDeliveryMetrics,
  hasInfrastructure,
  hasMicrofrontends,
  hasProblems,
  isOperator,
  mayHaveForms,
  mayUseCrds,
  runsInKubernetes,
} from '../entityFilters';
export * from './entityParts';
export { CapstanFormFieldExtension } from './formField';
export * from './pages';
export { capstanApiFactory, capstanPlugin } from './plugin';
