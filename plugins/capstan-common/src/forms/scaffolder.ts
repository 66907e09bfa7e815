import type { FormValues } from './schema';

/**
 * The `ui:field` that renders a whole form. It is a template's only
 * parameter, named `form`.
 *
 * @public
 */
export const FORM_FIELD_NAME = 'CapstanForm';

/**
 * The field's `ui:options`.
 *
 * @public
 */
export type FormFieldOptions = { target: string };

/**
 * The field's value.
 *
 * @public
 */
export type FormFieldValue = {
  values: FormValues;
  /** Set for an edit: the version that it started from. */
  version?: string;
  review?: FormReview;
};

/**
 * Lines for the scaffolder's Review step, which nothing else reads.
 *
 * @public
 */
export type FormReview = {
  answers: string[];
  objects: string[];
  warnings?: string[];
};

/**
 * On a Template, and on a resource that a form wrote: the form's target.
 *
 * @public
 */
export const ANNOTATION_FORM = 'capstan/form';

/**
 * The name of a target's Template, in the catalog's default namespace.
 *
 * @public
 */
export function formTemplateName(target: string): string {
  return `capstan-${target}`;
}

/**
 * Carries `forms.updated` when a Katalog or its error changed.
 *
 * @public
 */
export const FORMS_CHANNEL = 'capstan:forms';
