import type { Fields } from '../../kubernetes';
import {
  newestFirst,
  preferredVersion,
  summarizeCrd,
  type CrdSummary,
} from '../kinds/crds';
import { inertMarkdown, lineAt } from '../text';
import { sanitizeSchema, schemaOfVersion, type Detail } from './sanitize';

export const MAX_DEFINITION_BYTES = 128 * 1024;

/**
 * What an API entity takes from its CRD's schemas. It is stored, so a change
 * of its shape needs a migration.
 */
export interface ApiDefinition {
  /** An OpenAPI 3.0 document, as JSON. */
  text: string;
  summary?: string;
  lifecycle: 'production' | 'experimental' | 'deprecated';
}

const FULL: Detail = { depth: 32, describedDepth: 32, descriptionLength: 2000 };
const brief = (depth: number, describedDepth: number): Detail => ({
  depth,
  describedDepth,
  descriptionLength: 300,
});
/** Tried in turn, on the preferred version alone, until one fits. */
const SHORTER = [
  FULL,
  brief(32, 4),
  brief(32, 2),
  ...[8, 6, 4, 3, 2, 1, 0].map(depth => brief(depth, 2)),
];

const schemaName = (kind: string, version: string) =>
  `${kind}.${version}`.replace(/[^\w.-]/g, '_');

const parameter = (name: string) => ({
  name,
  in: 'path',
  required: true,
  schema: { type: 'string' },
});

function pathsOf(crd: CrdSummary, version: string): [string, Fields][] {
  const { kind, group, plural, scope } = crd;
  const one = { $ref: `#/components/schemas/${schemaName(kind, version)}` };
  const many = {
    type: 'object',
    properties: { items: { type: 'array', items: one } },
  };
  const json = (schema: Fields) => ({ 'application/json': { schema } });
  const requestBody = { required: true, content: json(one) };
  const isOld = crd.versions.some(it => it.name === version && it.deprecated);
  const operation = (verb: string, status: string, answer?: Fields) => ({
    tags: [version],
    summary: `${verb} ${kind}`,
    deprecated: isOld || undefined,
    responses: {
      [status]: { description: 'Done', content: answer && json(answer) },
    },
  });

  const isNamespaced = scope === 'Namespaced';
  const parameters = isNamespaced ? [parameter('namespace')] : [];
  const [g, v, p] = [group, version, plural].map(part =>
    encodeURIComponent(part.toWellFormed()),
  );
  const path = `/apis/${g}/${v}${isNamespaced ? '/namespaces/{namespace}' : ''}/${p}`;
  return [
    [
      path,
      {
        parameters,
        get: operation('List', '200', many),
        post: { ...operation('Create', '201', one), requestBody },
      },
    ],
    [
      `${path}/{name}`,
      {
        parameters: [...parameters, parameter('name')],
        get: operation('Read', '200', one),
        put: { ...operation('Replace', '200', one), requestBody },
        delete: operation('Delete', '200'),
      },
    ],
  ];
}

/** Nothing if it does not fit. */
function documentOf(
  raw: unknown,
  crd: CrdSummary,
  versions: string[],
  detail: Detail,
  note?: string,
): string | undefined {
  const budget = { left: MAX_DEFINITION_BYTES };
  const schemas = versions.map(version => [
    schemaName(crd.kind, version),
    {
      ...sanitizeSchema(schemaOfVersion(raw, version), detail, budget),
      type: 'object',
    },
  ]);
  if (budget.left < 0) return undefined;
  const text = JSON.stringify({
    openapi: '3.0.3',
    info: {
      title: `${crd.kind} (${crd.group})`,
      version: preferredVersion(crd.versions),
      description: note,
    },
    paths: Object.fromEntries(versions.flatMap(it => pathsOf(crd, it))),
    components: { schemas: Object.fromEntries(schemas) },
  });
  const bytes = new TextEncoder().encode(text).length;
  return bytes <= MAX_DEFINITION_BYTES ? text : undefined;
}

function textOf(raw: unknown, crd: CrdSummary, preferred: string): string {
  const served = newestFirst(crd.versions).filter(it => it.served);
  const all = [...new Set([preferred, ...served.map(it => it.name)])];
  let text = documentOf(raw, crd, all, FULL);
  const note =
    'Shortened to fit the catalog. The CRDs tab has every version and field.';
  for (const detail of SHORTER)
    text ??= documentOf(raw, crd, [preferred], detail, note);
  return text ?? unreadDefinition(crd.kind, crd.group).text;
}

/** Turns a whole CRD, as the server sent it, into an API's definition. */
export function apiDefinitionOf(raw: unknown): ApiDefinition {
  const crd = summarizeCrd(raw);
  const preferred = preferredVersion(crd.versions);
  const summary = lineAt(schemaOfVersion(raw, preferred), 300, 'description');
  const isOld = crd.versions.some(it => it.name === preferred && it.deprecated);
  const maturity = preferred.includes('alpha') ? 'experimental' : 'production';
  return {
    text: textOf(raw, crd, preferred),
    summary: summary && inertMarkdown(summary),
    lifecycle: isOld ? 'deprecated' : maturity,
  };
}

/** For a CRD whose schemas have never been read. */
export function unreadDefinition(kind: string, group: string): ApiDefinition {
  const description =
    'Capstan could not read the schema of this CRD, and keeps trying. The backend log says why.';
  const info = { title: `${kind} (${group})`, version: 'unknown', description };
  return {
    text: JSON.stringify({ openapi: '3.0.3', info, paths: {} }),
    lifecycle: 'production',
  };
}
