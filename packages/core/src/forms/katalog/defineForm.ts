import type { FormDefinition } from '../model';
import type { Katalog } from '../Target';
import { parseKatalog } from './parseKatalog';

/**
 * Checks a form that does not come from a Katalog file, by the rules of one. Never throws.
 *
 * @param document - The name of the file or object that defines it.
 */
export function defineForm(document: string, form: FormDefinition): Katalog {
  const { apiTypes, ...serve } = form;
  const entry = {
    apiTypes,
    namespaced: form.namespace !== undefined,
    serve: { ...serve, enabled: true },
  };
  const { targets, errors, warnings } = parseKatalog(
    document,
    JSON.stringify({
      apiVersion: 'orkestra.orkspace.io/v1',
      kind: 'Katalog',
      spec: { crds: { form: entry } },
    }),
  );
  // Lines, and the keys above `apiTypes` and `serve`'s own, would point into the text made here.
  const located = <T extends { key: string }>(it: T): T => ({
    ...it,
    key: it.key.replace(/^spec\.crds\.form(\.serve)?\.?/, ''),
    line: undefined,
  });
  return {
    targets: targets.map(it => ({
      ...it,
      key: 'form',
      line: undefined,
      isFromKatalog: false,
    })),
    errors: errors.map(located),
    warnings: warnings.map(located),
  };
}
