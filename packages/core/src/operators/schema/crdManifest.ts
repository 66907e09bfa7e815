import { stringify } from 'yaml';
import { crdKind, summarizeCrd } from '../kinds/crds';
import {
  apiDefinitionOf,
  DETAILS,
  fits,
  MAX_DEFINITION_BYTES,
  type ApiDefinition,
} from './openApi';
import { sanitizeSchema, schemaOfVersion } from './sanitize';

/** One version of a CRD as YAML, for an API of the type `crd`. */
export function crdManifestOf(raw: unknown, version: string): ApiDefinition {
  const { name, group, kind, plural, scope } = summarizeCrd(raw);
  const manifestWith = (openAPIV3Schema: object) =>
    stringify(
      {
        apiVersion: `${crdKind.group}/v1`,
        kind: crdKind.kind,
        metadata: { name },
        spec: {
          group,
          names: { kind, plural },
          scope,
          versions: [
            {
              name: version,
              served: true,
              storage: true,
              schema: { openAPIV3Schema },
            },
          ],
        },
      },
      { aliasDuplicateObjects: false },
    );
  const about = { ...apiDefinitionOf(raw, { version }), type: 'crd' } as const;
  for (const detail of DETAILS) {
    const budget = { left: MAX_DEFINITION_BYTES };
    const schema = sanitizeSchema(
      schemaOfVersion(raw, version),
      detail,
      budget,
    );
    const text = budget.left >= 0 && manifestWith(schema);
    if (text && fits(text)) return { ...about, text };
  }
  return { ...about, text: manifestWith({ type: 'object' }) };
}
