/**
 * Katalogs: forms, the resources that they make, and those resources' children.
 *
 * @packageDocumentation
 */
export { OWNER_LABEL, parentOf } from './children/metadata';
export { describeForm, type Form } from './input/describeForm';
export { guessedFields } from './input/crdSchema';
export { inputOf } from './input/inputOf';
export {
  defineForm,
  describeKatalogProblem,
  findTargetClashes,
  parseKatalog,
  targetOf,
} from './katalog/parseKatalog';
export { MAX_KATALOG_BYTES } from './limits';
export type * from './model';
export { DNS_LABEL, DNS_SUBDOMAIN } from './names';
export { reviewInput, reviewResource } from './review';
export { defineSchemaForm } from './schema/defineSchemaForm';
export { labelAtPath, pathWithin } from './schema/paths';
export type { Katalog, Target } from './Target';
export { isError, violationOn } from './validate';
export { isTooDeep } from './values';
