import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import {
  type CrossplanePackage,
  sourceOf,
} from '../../standIns/crossplane/packages';

/** Where Crossplane 1 and 2 look for a package that they may not pull. */
function cacheFilesOf(source: string): string[] {
  const [repository, digest] = source.split('@');
  const id = `${repository.slice(0, 50)}-${digest.slice(0, 12)}`;
  return [
    // Crossplane 1 takes what follows the last dot for an extension.
    source.slice(0, source.lastIndexOf('.')),
    id.replace(/[./:]/g, '-').slice(0, 63),
  ].map(it => `${it}.gz`);
}

/** Puts a package's content where the real package manager would have left it after a pull. */
export function cachePackage(cacheDir: string, made: CrossplanePackage): void {
  const { kind, name, objects } = made;
  if (!objects) return;
  const meta = {
    apiVersion: 'meta.pkg.crossplane.io/v1',
    kind,
    metadata: { name },
    spec: kind === 'Provider' ? { controller: {} } : {},
  };
  const text = [meta, ...objects].map(it => JSON.stringify(it)).join('\n---\n');
  for (const file of cacheFilesOf(sourceOf(made))) {
    mkdirSync(dirname(join(cacheDir, file)), { recursive: true });
    writeFileSync(join(cacheDir, file), gzipSync(text));
  }
}
