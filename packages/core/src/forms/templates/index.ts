export { compileTemplate, defineNotes, isTemplate } from './compile';
export { Budget, TEMPLATE_LIMITS } from './limits';
export type * from './model';
export { TemplateError, type TemplateFailure } from './TemplateError';
