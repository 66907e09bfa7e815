import { compareText, stringAt } from '../../kubernetes';
import { coerce } from '../input/coerce';
import { INPUT_ANNOTATION } from '../input/inputOf';
import { LIMITS } from '../limits';
import { LABEL_VALUE } from '../names';
import { isTemplate } from '../templates';
import { quoted } from '../values';
import { pathsOf, type FieldDefinition } from '../Target';
import type { CrdEntry, WrittenField } from './katalogSyntax';
import type { Path, Report } from './Report';
import { specPath } from './syntax';

const BUCKETS = ['fields', 'labels', 'annotations'] as const;
/** A request's own keys lie beside those of the fields. */
const RESERVED = ['target', 'dryRun'];

function define(
  bucket: FieldDefinition['bucket'],
  key: string,
  written: WrittenField,
): FieldDefinition {
  const { value, values } = written;
  const path =
    bucket === 'fields'
      ? specPath(written.path ?? key)
      : ['metadata', bucket, key];
  const outputs = value
    ? [{ path, template: value }]
    : values &&
      Object.entries(values).map(([to, template]) => ({
        path: specPath(to),
        template,
      }));
  const type = written.type ?? (written.enum && 'enum');
  const fallback =
    bucket === 'fields' ? undefined : stringAt(written, 'default');
  return { ...written, key, bucket, path, type, outputs, default: fallback };
}

function faultOfValue(field: FieldDefinition, value: string) {
  if (field.enum && !field.enum.includes(value))
    return `must be one of: ${field.enum.join(', ')}`;
  if (field.bucket === 'labels' && !LABEL_VALUE.test(value))
    return `must be ${LABEL_VALUE.expected}`;
  return coerce(value, field.type).fault;
}

function checkField(field: FieldDefinition, at: Path, report: Report): void {
  if (RESERVED.includes(field.key) || field.key === INPUT_ANNOTATION) {
    const advice = field.bucket === 'fields' ? `, with path: ${field.key}` : '';
    report.error(
      at,
      `the key ${field.key} is reserved; choose another${advice}`,
    );
  }
  if (field.value && field.values)
    report.error([...at, 'values'], 'cannot be set together with value');
  // Under `fields`, the CRD may list the choices.
  const mayBeEmpty = field.bucket === 'fields' && !field.enum;
  if (field.type === 'enum' && !field.enum?.length && !mayBeEmpty)
    report.error([...at, 'enum'], 'must list the choices; an enum is empty');
  if (field.type === 'boolean' && field.enum)
    report.error([...at, 'enum'], 'cannot be set on a checkbox');
  for (const key of ['default', 'override'] as const) {
    const value = field[key];
    const fault = value && !isTemplate(value) && faultOfValue(field, value);
    if (fault) report.error([...at, key], `${quoted(value)} ${fault}`);
  }
}

const startsWith = (path: string[], start: string[]) =>
  start.every((key, index) => key === path[index]);

function collisionOf(earlier: FieldDefinition, field: FieldDefinition) {
  const both = `${earlier.key}, ${field.key}`;
  if (earlier.key === field.key)
    return {
      message: `serve key collision: ${field.key} is in both serve.${earlier.bucket} and serve.${field.bucket}`,
    };
  if (field.order && field.order === earlier.order)
    return {
      key: 'order',
      message: `serve field order collision: order: ${field.order} shared by ${both}`,
    };
  // Fields that show in turn may well fill one path.
  if ([earlier, field].every(it => it.when?.length || it.or?.length))
    return undefined;
  const shared = pathsOf(field).find(path =>
    pathsOf(earlier).some(it => startsWith(path, it) || startsWith(it, path)),
  );
  return (
    shared && {
      message: `serve path collision: ${shared.join('.')} is written by ${both}`,
    }
  );
}

/** The three buckets as one list, in the order of the form. */
export function readFields(
  { serve }: CrdEntry,
  at: Path,
  report: Report,
): FieldDefinition[] {
  const rank = ({ order }: FieldDefinition) => order || Number.MAX_VALUE;
  const fields = BUCKETS.flatMap(bucket =>
    Object.entries(serve?.[bucket] ?? {}).map(([key, written]) =>
      define(bucket, key, written),
    ),
  ).sort((a, b) => rank(a) - rank(b) || compareText(a.key, b.key));

  if (fields.flatMap(pathsOf).length > LIMITS.fields) {
    const message = `has more than the limit of ${LIMITS.fields} fields`;
    report.error([...at, 'serve'], message);
    return [];
  }
  for (const [key, written] of Object.entries(serve?.fields ?? {}))
    if (written.default !== undefined)
      report.warn(
        [...at, 'serve', 'fields', key, 'default'],
        "is ignored under fields, where the CRD's default applies; set it in the CRD's schema",
      );
  fields.forEach((field, index) => {
    const place = [...at, 'serve', field.bucket, field.key];
    checkField(field, place, report);
    for (const earlier of fields.slice(0, index)) {
      const found = collisionOf(earlier, field);
      if (found)
        report.error(found.key ? [...place, found.key] : place, found.message);
    }
  });
  return fields;
}
