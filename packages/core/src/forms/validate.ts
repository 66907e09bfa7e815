import {
  messageOf,
  valueAt,
  withoutUndefined,
  type Fields,
} from '../kubernetes';
import { numberFault, textFault } from './bounds';
import { guardHolds, ruleHolds } from './conditions/evaluate';
import { impliedValue, lacksGroup } from './input/visibility';
import type { Rule } from './katalog/conditionSyntax';
import { pathsOf, type Target } from './Target';
import type { FormField, Violation } from './model';
import { LABEL_VALUE } from './names';
import type { Scope } from './Scope';
import { isEmpty, textOf } from './values';

export const isError = ({ severity }: Violation) => severity === 'error';

/** Gives a field's name as violations have it. */
export const fieldOf = ({ key, path }: FormField): string =>
  path.join('.') === `spec.${key}` ? `spec.${key}` : key;

/** Makes an error whose message is the field's label followed by `fault`. */
export function violationOn(field: FormField, fault: string): Violation {
  const { key, label } = field;
  return {
    field: fieldOf(field),
    message: `${label} ${fault}`,
    severity: 'error',
    key,
  };
}

function keyOf({ link, field }: Rule, { definition }: Target) {
  if (link) return link;
  const path = field.replace(/^\./, '');
  if (path === 'metadata.name' && !definition.entry.serve?.name) return 'name';
  return definition.fields.find(
    it => it.key === path || pathsOf(it).some(to => to.join('.') === path),
  )?.key;
}

function runRule(rule: Rule, index: number, target: Target, scope: Scope) {
  let message: string;
  try {
    if (!guardHolds(rule, scope) || ruleHolds(rule, scope)) return [];
    message = scope.render(rule.message);
  } catch (error) {
    message = `${target.key}.validation.rules[${index}] could not be checked: ${messageOf(error)}`;
  }
  return withoutUndefined<Violation>({
    field: rule.link ?? rule.field,
    message,
    severity: rule.action === 'warn' ? 'warning' : 'error',
    key: keyOf(rule, target),
  });
}

/** What the API server would refuse. It sees the resource as stored, not normalized. */
export function storageViolations(fields: FormField[], resource: Fields) {
  return fields.flatMap(field => {
    const value = valueAt(resource, ...field.path);
    let fault: string | undefined;
    if (typeof value === 'number') fault = numberFault(field, value);
    if (typeof value === 'string')
      fault =
        field.bucket === 'labels' && !LABEL_VALUE.test(value)
          ? `must be ${LABEL_VALUE.expected}`
          : textFault(field, value);
    return fault ? violationOn(field, fault) : [];
  });
}

function requiredWith(field: FormField, shown: FormField[], resource: Fields) {
  const other = shown.find(it => {
    const text = textOf(valueAt(resource, ...it.path));
    const isAnswer = text !== '' && text !== textOf(impliedValue(it));
    return isAnswer && it.path.join('.').startsWith(`${field.group}.`);
  });
  return `is required with ${other?.label ?? field.group}`;
}

/**
 * Every `required`, then every enum, then the Katalog's rules. `inputs` has
 * what was entered in the fields that are translated, where it is known.
 */
export function validate(
  target: Target,
  shown: FormField[],
  inputs: Fields,
  scope: Scope,
): Violation[] {
  const { fields, entry } = target.definition;
  const missing: Violation[] = [];
  const unlisted: Violation[] = [];
  for (const field of fields) {
    const form = shown.find(({ key }) => key === field.key);
    if (!form) continue;
    const stored = pathsOf(field).map(path => valueAt(scope.data, ...path));
    const value = field.outputs ? valueAt(inputs, field.key) : stored[0];
    const isBlank = [value, ...stored].every(
      it => isEmpty(it) || (Array.isArray(it) && it.length === 0),
    );
    // A disabled field is never required, as nobody could fill it in.
    if (form.required && isBlank && !field.disabled && !field.isRequiredOnce)
      missing.push(violationOn(form, 'is required'));
    if (form.requiredInGroup && isBlank && !lacksGroup(form, scope.data))
      missing.push(violationOn(form, requiredWith(form, shown, scope.data)));
    if (form.enum && !isEmpty(value) && !form.enum.includes(textOf(value)))
      unlisted.push(
        violationOn(form, `must be one of: ${form.enum.join(', ')}`),
      );
  }
  const broken = (entry.validation?.rules ?? []).flatMap((rule, index) =>
    runRule(rule, index, target, scope),
  );
  return [...missing, ...unlisted, ...broken];
}
