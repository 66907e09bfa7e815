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
  isDefinedApi,
  isOperator,
  mayHaveForms,
  mayUseCrds,
  runsInKubernetes,
  wasRestored,
} from '../entityFilters';
export * from './entityParts';
export { CapstanFormFieldExtension } from './formField';
export * from './pages';
export { capstanApiFactory, capstanPlugin } from './plugin';
export { useCapstanEntityMenu } from './useCapstanEntityMenu';
