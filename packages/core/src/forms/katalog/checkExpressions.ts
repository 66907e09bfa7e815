import { isFields, keyPath, messageOf } from '../../kubernetes';
import { unknownProfile } from '../children/profiles';
import { Slot } from '../children/Slot';
import { readsClock } from '../conditions/clock';
import { COMPARISONS, isPatternTooLarge } from '../conditions/comparisons';
import type { Condition } from '../model';
import { isTemplate, type Template } from '../templates';
import { quoted } from '../values';
import type { Definition, FieldDefinition } from '../Target';
import { walk, type Path, type Report } from './Report';

const PROSE = [
  'label',
  'placeholder',
  'hint',
  'category',
  'disabled',
  'description',
];
const FREE_MAPS = [
  'labels',
  'annotations',
  'data',
  'values',
  'spec',
  'selector',
];

const PRESENCE_NOTES = new Map([
  ['hasAnnotation', { bucket: 'annotations', instead: 'getAnnotation' }],
  ['hasLabel', { bucket: 'labels', instead: 'getLabel' }],
]);

/** Warns of calls that test whether a checkbox has a value, as it always has one. */
export function presenceWarnings(
  calls: Template['calls'],
  fields: FieldDefinition[],
): string[] {
  return calls.flatMap(({ name, args: [, key] }) => {
    const note = PRESENCE_NOTES.get(name);
    const isCheckbox = fields.some(
      it =>
        it.key === key && it.bucket === note?.bucket && it.type === 'boolean',
    );
    return isCheckbox
      ? `${name} is always true for the checkbox ${key}, which submits "false" when unchecked; use eq (${note?.instead} . "${key}") "true"`
      : [];
  });
}

const isCondition = (value: unknown): value is Condition =>
  isFields(value) && Array.isArray(value.comparisons);

function operandFault(operator: string, operand: string): string {
  if (operator !== 'regex') return `is not a valid bound for ${operator}`;
  return isPatternTooLarge(operand)
    ? 'is longer or repeats more than the limit of a pattern'
    : 'is not a valid RE2 pattern';
}

function isProse(path: Path): boolean {
  const [key, parent] = path.map(String).reverse();
  return PROSE.includes(key) && !FREE_MAPS.includes(parent);
}

/** Compiles every template, and finds the conditions that are not repeatable. */
export function checkExpressions(
  definition: Definition,
  written: unknown,
  at: Path,
  report: Report,
): Pick<Definition, 'clockKey' | 'instancesKey'> {
  const { entry, templates, fields, profiles } = definition;
  walk(written, at, (value, path) => {
    if (typeof value !== 'string' || !isTemplate(value) || isProse(path))
      return;
    try {
      const { calls } = templates.get(value);
      for (const warning of presenceWarnings(calls, fields))
        report.warn(path, warning);
    } catch (error) {
      report.error(path, messageOf(error));
    }
  });

  const found: ReturnType<typeof checkExpressions> = {};
  walk(entry, at, (value, path) => {
    if (
      value instanceof Slot &&
      keyPath(path.slice(-2)) === 'resources.profile'
    ) {
      const { source } = value;
      if (source && !isTemplate(source) && !profiles.has(source))
        report.error(path, unknownProfile(source, profiles));
    }
    if (!isCondition(value)) return;
    if (readsClock(value)) found.clockKey ??= keyPath(path);
    for (const { operator, value: operand } of value.comparisons) {
      if (operator === 'unique') found.instancesKey ??= keyPath(path);
      else if (
        !isTemplate(operand) &&
        COMPARISONS.get(operator)?.('', operand) === undefined
      )
        report.warn(
          path,
          `${quoted(operand)} ${operandFault(operator, operand)}, so ${'message' in value ? 'the rule is skipped' : 'the condition is false'}`,
        );
    }
  });
  return found;
}
