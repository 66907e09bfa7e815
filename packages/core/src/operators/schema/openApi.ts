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
  /** Set if the text is a CRD, as YAML. */
  type?: 'crd';
  /** An OpenAPI 3.0 document, as JSON. */
  text: string;
  summary?: string;
  lifecycle: 'production' | 'experimental' | 'deprecated';
}

/** The CRDs in one cluster from which an API's definition can be made. */
export interface SchemaSource {
  cluster: string;
  names: string[];
  kind: string;
  group: string;
  /** Changes when the result may have. */
  revision: string;
  /** Set if the API is that of a definition, such as an XRD. */
  isDefined?: true;
  /** Is given the whole CRDs, in the order of `names`. */
  convert(crds: unknown[]): ApiDefinition;
}

const FULL: Detail = { depth: 32, describedDepth: 32, descriptionLength: 2000 };
const brief = (depth: number, describedDepth: number): Detail => ({
  depth,
  describedDepth,
  descriptionLength: 300,
});
/** Tried in turn, on the preferred version alone, until one fits. */
export const DETAILS = [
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

export const fits = (text: string) =>
  new TextEncoder().encode(text).length <= MAX_DEFINITION_BYTES;

interface WholeCrd {
  raw: unknown;
  crd: CrdSummary;
}

/** Nothing if it does not fit. */
function documentOf(
  all: WholeCrd[],
  versions: string[],
  detail: Detail,
  note?: string,
): string | undefined {
  const budget = { left: MAX_DEFINITION_BYTES };
  const parts = all.flatMap(it =>
    versions.map(version => ({ ...it, version })),
  );
  const schemas = parts.map(({ raw, crd, version }) => [
    schemaName(crd.kind, version),
    {
      ...sanitizeSchema(schemaOfVersion(raw, version), detail, budget),
      type: 'object',
    },
  ]);
  if (budget.left < 0) return undefined;
  const [{ crd }] = all;
  const text = JSON.stringify({
    openapi: '3.0.3',
    info: {
      title: `${crd.kind} (${crd.group})`,
      version: versions[0],
      description: note,
    },
    paths: Object.fromEntries(parts.flatMap(it => pathsOf(it.crd, it.version))),
    components: { schemas: Object.fromEntries(schemas) },
  });
  return fits(text) ? text : undefined;
}

/** @param versions - The preferred one first. */
function textOf(all: WholeCrd[], versions: string[]): string {
  let text = documentOf(all, versions, FULL);
  const note =
    'Shortened to fit the catalog. The CRDs tab has every version and field.';
  for (const detail of DETAILS)
    text ??= documentOf(all, [versions[0]], detail, note);
  return text ?? unreadDefinition(all[0].crd.kind, all[0].crd.group).text;
}

/**
 * Turns a whole CRD, as the server sent it, into an API's definition.
 *
 * @param options - Can limit it to one `version`, and add `others`: CRDs with the same versions.
 */
export function apiDefinitionOf(
  raw: unknown,
  options: { version?: string; others?: unknown[] } = {},
): ApiDefinition {
  const { version, others = [] } = options;
  const all = [raw, ...others].map(it => ({ raw: it, crd: summarizeCrd(it) }));
  const [{ crd }] = all;
  const preferred = version ?? preferredVersion(crd.versions);
  const served = newestFirst(crd.versions).filter(it => it.served && !version);
  const summary = lineAt(schemaOfVersion(raw, preferred), 300, 'description');
  const isOld = crd.versions.some(it => it.name === preferred && it.deprecated);
  const maturity = preferred.includes('alpha') ? 'experimental' : 'production';
  return {
    text: textOf(all, [...new Set([preferred, ...served.map(it => it.name)])]),
    summary: summary && inertMarkdown(summary),
    lifecycle: isOld ? 'deprecated' : maturity,
  };
}

/** A document that only says why it has no schema. */
export function emptyDefinition(
  kind: string,
  group: string,
  description: string,
): ApiDefinition {
  const info = { title: `${kind} (${group})`, version: 'unknown', description };
  return {
    text: JSON.stringify({ openapi: '3.0.3', info, paths: {} }),
    lifecycle: 'production',
  };
}

/** For a CRD whose schemas have never been read. */
export function unreadDefinition(kind: string, group: string): ApiDefinition {
  const description =
    'Capstan could not read the schema of this CRD, and keeps trying. The backend log says why.';
  return emptyDefinition(kind, group, description);
}
