export { compileTemplate, isTemplate } from './compile';
export { defineNotes } from './defineNotes';
export { Budget, TEMPLATE_LIMITS } from './limits';
export type * from './model';
export { TemplateError, type TemplateFailure } from './TemplateError';
