/**
 * Routes and signals that serve live Kubernetes data to the Capstan pages.
 *
 * @packageDocumentation
 */
export { capstanPlugin as default } from './plugin';
export { capstanMicrofrontendServer } from './microfrontends/server/serverPlugin';
export {
  createFormConditionalDecision,
  formConditions,
} from './forms/permissionRules';
