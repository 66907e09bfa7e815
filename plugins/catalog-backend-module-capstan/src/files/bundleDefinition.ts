import { isFields } from '@capstan-gitops/core';
import { faultIn } from './FileFailure';

export const OUTWARD_REF = /\$ref["']?\s*:\s*["']?[^#"'\s]/;

export interface DefinitionFiles {
  resolve(target: string, base: string): string;
  load(url: string): Promise<unknown>;
}

function* referrersIn(value: unknown): Iterable<Record<string, unknown>> {
  if (typeof value !== 'object' || value === null) return;
  if (isFields(value) && '$ref' in value) yield value;
  for (const inner of Object.values(value)) yield* referrersIn(inner);
}

/** An OpenAPI or AsyncAPI document as JSON, with the files that its `$ref`s name folded in. */
export async function bundleDefinition(
  root: string,
  files: DefinitionFiles,
): Promise<string> {
  // The parser sees only these stand-in names, so it cannot read a URL that was not checked.
  const names = new Map<string, string>();
  const nameOf = (url: string) => {
    if (!names.has(url)) names.set(url, `capstan://files/${names.size}`);
    return names.get(url)!;
  };
  const documents = new Map<string, unknown>();
  nameOf(root);
  for (const [url, name] of names) {
    const document = await files.load(url);
    documents.set(name, document);
    for (const referrer of referrersIn(document)) {
      if (typeof referrer.$ref !== 'string') continue;
      const [target, pointer = ''] = referrer.$ref.split('#');
      if (target)
        referrer.$ref = `${nameOf(files.resolve(target, url))}#${pointer}`;
    }
  }
  const read = ({ url }: { url: string }) => JSON.stringify(documents.get(url));
  // Few catalogs need the parser, so the others do not load it.
  const { bundle } = await import('@apidevtools/json-schema-ref-parser');
  try {
    const bundled = await bundle(nameOf(root), {
      resolve: { file: false, http: false, loaded: { canRead: true, read } },
    });
    return JSON.stringify(bundled, undefined, 2);
  } catch {
    throw faultIn(root, 'has a $ref to something that its file does not hold');
  }
}
