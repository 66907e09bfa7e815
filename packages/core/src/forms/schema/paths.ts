import type {
  FormValuePath,
  FormValueSchema,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { excerpt, isFields, valueAt } from '../../kubernetes';
import type { FormField, Violation } from '../model';

const ANY: FormValueSchema = { type: 'any' };

/** Gives nothing for a key that the form does not ask for. */
export function schemaWithin(
  schema: FormValueSchema,
  step: string | number,
): FormValueSchema | undefined {
  if (schema.type === 'any') return ANY;
  if (typeof step === 'number') return schema.items;
  if (schema.hidden?.includes(step)) return undefined;
  return schema.properties?.find(it => it.key === step) ?? schema.values;
}

/** What the form calls the value at a path, such as "Port" or "Zones 2". */
export function labelAtPath(field: FormField, path: FormValuePath): string {
  let { label, schema } = field;
  for (const step of path) {
    label =
      typeof step === 'number'
        ? `${label} ${step + 1}`
        : (schema?.properties?.find(it => it.key === step)?.label ??
          excerpt(step, 80));
    schema = schema && schemaWithin(schema, step);
  }
  return label;
}

const stepText = (step: string | number) =>
  typeof step === 'number' || /[.[\]]/.test(step) ? `[${step}]` : `.${step}`;

/** An error on one value within a field. */
export const violationWithin = (
  field: FormField,
  path: FormValuePath,
  fault: string,
): Violation => ({
  field: field.path.join('.') + path.map(stepText).join(''),
  message: `${labelAtPath(field, path)} ${fault}`,
  severity: 'error',
  key: field.key,
  path,
});

/**
 * Reads the API server's name for a place, such as `.ports[1].name`, as far as
 * the form has it. The server does not escape a key, so the value tells where one ends.
 */
export function pathWithin(
  schema: FormValueSchema | undefined,
  value: unknown,
  text: string,
): FormValuePath {
  if (!schema) return [];
  const steps: FormValuePath = Array.isArray(value)
    ? [...value.keys()]
    : [
        ...Object.keys(isFields(value) ? value : {}),
        ...(schema.properties ?? []).map(it => it.key),
      ];
  const [found] = steps
    .flatMap(step => [`.${step}`, `[${step}]`].map(start => ({ step, start })))
    .filter(({ start }) => text.startsWith(start))
    .map(({ step, start }) => ({ step, rest: text.slice(start.length) }))
    .filter(({ rest }) => /^($|[.[])/.test(rest))
    .sort((a, b) => a.rest.length - b.rest.length);
  if (!found) return [];
  const { step, rest } = found;
  const inner = Array.isArray(value)
    ? value[Number(step)]
    : valueAt(value, String(step));
  return [step, ...pathWithin(schemaWithin(schema, step), inner, rest)];
}
