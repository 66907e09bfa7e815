import type {
  SchemaField,
  SchemaResponse,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  isFields,
  listAt,
  shortened,
  stringAt,
  stringsAt,
  valueAt,
} from '../../kubernetes';
import { propertiesOf, schemaOfVersion } from './sanitize';

const MAX_FIELDS = 10_000;
const MAX_DEPTH = 40;
const MAX_DESCRIPTION_LENGTH = 4000;
const MAX_CONSTRAINT_LENGTH = 1000;
const CONSTRAINTS = {
  default: 'Default',
  format: 'Format',
  pattern: 'Pattern',
  minimum: 'Minimum',
  maximum: 'Maximum',
  minLength: 'Least length',
  maxLength: 'Most length',
  minItems: 'Least items',
  maxItems: 'Most items',
};

/** Looks through lists and maps, to what they hold. */
function unwrap(schema: unknown): { type: string; held: unknown } {
  let prefix = '';
  let held = schema;
  for (let depth = 0; depth < MAX_DEPTH; depth++) {
    const isList = stringAt(held, 'type') === 'array';
    const inner = valueAt(held, isList ? 'items' : 'additionalProperties');
    if (!isFields(inner) || propertiesOf(held).length > 0) break;
    prefix += isList ? 'list of ' : 'map of ';
    held = inner;
  }
  const type = valueAt(held, 'x-kubernetes-int-or-string')
    ? 'integer or string'
    : (stringAt(held, 'type') ?? 'any');
  return { type: `${prefix}${type}`, held };
}

function constraintsOf(schema: unknown): string[] {
  const options = listAt(schema, 'enum').map(it => JSON.stringify(it));
  const stated = Object.entries(CONSTRAINTS).flatMap(([key, label]) => {
    const value = valueAt(schema, key);
    if (value === undefined) return [];
    const isText = key !== 'default' && typeof value === 'string';
    const isExclusive = valueAt(schema, `exclusive${label}`) === true;
    return `${label}: ${isText ? value : JSON.stringify(value)}${isExclusive ? ', exclusive' : ''}`;
  });
  const rules = listAt(schema, 'x-kubernetes-validations').map(rule => {
    const message = stringAt(rule, 'message');
    return `Rule: ${stringAt(rule, 'rule')}${message ? ` (${message})` : ''}`;
  });
  return [
    ...(options.length > 0 ? [`One of: ${options.join(', ')}`] : []),
    ...stated,
    ...(valueAt(schema, 'nullable') ? ['May be null'] : []),
    ...(valueAt(schema, 'x-kubernetes-preserve-unknown-fields')
      ? ['May have other fields']
      : []),
    ...rules,
  ].map(text => shortened(text, MAX_CONSTRAINT_LENGTH));
}

function descriptionOf(schema: unknown): string | undefined {
  const text = stringAt(schema, 'description');
  return text && shortened(text, MAX_DESCRIPTION_LENGTH);
}

/** The fields of one version of a whole CRD, as the server sent it. */
export function schemaTreeOf(
  raw: unknown,
  version: string,
): Pick<SchemaResponse, 'description' | 'fields' | 'truncated'> {
  const root = schemaOfVersion(raw, version);
  const top: Pick<SchemaField, 'children'> = {};
  // Breadth first, so that the limit costs the deepest fields.
  const queue = [{ parent: top, schema: root, depth: 0 }];
  let truncated = false;
  for (const { parent, schema, depth } of queue) {
    const required = new Set(stringsAt(schema, 'required'));
    for (const [name, member] of propertiesOf(schema)) {
      if (queue.length > MAX_FIELDS || depth >= MAX_DEPTH) {
        truncated = true;
        break;
      }
      const { type, held } = unwrap(member);
      const constraints = [...new Set([member, held])].flatMap(constraintsOf);
      const field: SchemaField = {
        name,
        type,
        required: required.has(name),
        description: descriptionOf(member) ?? descriptionOf(held),
        constraints: constraints.length > 0 ? constraints : undefined,
      };
      (parent.children ??= []).push(field);
      queue.push({ parent: field, schema: held, depth: depth + 1 });
    }
  }
  return {
    description: descriptionOf(root),
    fields: top.children ?? [],
    truncated,
  };
}
