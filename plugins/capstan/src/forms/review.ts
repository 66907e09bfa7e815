import type {
  FormPreviewResponse,
  FormReview,
  FormValues,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Input } from './form/inputs';
import { labelsOf, leavesOf } from './form/nested/values';

function wordsFor(value: unknown): string {
  if (typeof value === 'boolean') return value ? 'Yes' : 'No';
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}

/** The answers under their labels, for the scaffolder's Review step. */
export function reviewOf(
  inputs: Input[],
  values: FormValues,
  preview: FormPreviewResponse | undefined,
): FormReview {
  const objects = preview?.resource
    ? [preview.resource, ...preview.children]
    : [];
  const warnings = preview?.violations
    .filter(it => it.severity === 'warning')
    .map(it => it.message);
  return {
    answers: inputs
      .filter(({ key }) => Object.hasOwn(values, key) && values[key] !== '')
      .flatMap(({ key, label, schema }) =>
        schema
          ? leavesOf(values[key]).map(
              ({ path, value }) =>
                `${labelsOf(schema, path)}: ${wordsFor(value)}`,
            )
          : `${label}: ${wordsFor(values[key])}`,
      ),
    objects: objects.map(({ kind, name, namespace }) =>
      namespace ? `${kind} ${name}, in ${namespace}` : `${kind} ${name}`,
    ),
    ...(warnings?.length ? { warnings } : {}),
  };
}
