import type { Entity } from '@backstage/catalog-model';
import { isFields, stringAt, valueAt } from '../kubernetes';
import { decodeText } from './decodeText';
import { parseYamlDocuments, type YamlDocument } from './parseYaml';
import { QuotingError } from './quoting';

const STOCK_KINDS = [
  'API',
  'Component',
  'Domain',
  'Group',
  'Location',
  'Resource',
  'System',
  'Template',
  'User',
];

function toEntity({ value, line }: YamlDocument): Entity {
  if (!isFields(value))
    throw new Error(
      `line ${line}: expected an entity, with apiVersion, kind and metadata`,
    );
  const required = (...path: string[]) => {
    const text = stringAt(value, ...path)?.trim();
    if (!text)
      throw new Error(
        `line ${line}: ${path.join('.')} is missing or is not text`,
      );
    return text;
  };
  const apiVersion = required('apiVersion');
  const kind = required('kind');
  const name = required('metadata', 'name');
  const namespace = valueAt(value, 'metadata', 'namespace') ?? undefined;
  const annotations = valueAt(value, 'metadata', 'annotations') ?? {};
  if (!isFields(annotations))
    throw new Error(`line ${line}: metadata.annotations is not a map`);
  // The envelope is checked above; the catalog validates the rest.
  const entity = value as Entity;
  return {
    ...entity,
    apiVersion,
    kind:
      STOCK_KINDS.find(stock => stock.toLowerCase() === kind.toLowerCase()) ??
      kind,
    metadata: {
      ...entity.metadata,
      name,
      ...(namespace !== undefined && {
        namespace: required('metadata', 'namespace'),
      }),
    },
  };
}

/**
 * The entities of a catalog-info file, each with the line on which it starts.
 * An error's message starts with the line.
 */
export function parseCatalogDocuments(
  bytes: Uint8Array,
  options: { allowRepeats?: boolean } = {},
): { entity: Entity; line: number }[] {
  const firstLines = new Map<string, number>();
  return parseYamlDocuments(decodeText(bytes)).map(document => {
    const [entity, line] = [toEntity(document), document.line];
    // Not stringifyEntityRef, whose package would slow every `capstan render`.
    const { namespace = 'default', name } = entity.metadata;
    const ref = `${entity.kind}:${namespace}/${name}`.toLowerCase();
    if (firstLines.has(ref) && !options.allowRepeats) {
      const fault = `is already defined on line ${firstLines.get(ref)}`;
      throw new QuotingError(line, `${ref} ${fault}`, `the entity ${fault}`);
    }
    firstLines.set(ref, line);
    return { entity, line };
  });
}
