/**
 * Routes and signals that serve live Kubernetes data to the Capstan pages.
 *
 * @packageDocumentation
 */
export { capstanPlugin as default } from './plugin';
export {
  createFormConditionalDecision,
  formConditions,
} from './features/forms/permissionRules';
