import { mkdirSync, mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, relative, resolve } from 'node:path';

/** A path inside this repository. */
export function repoPath(...parts: string[]): string {
  // eslint-disable-next-line no-restricted-syntax -- this package only ever runs from source
  return resolve(__dirname, '../../../..', ...parts);
}

/** The given folder, which is kept, or else a temporary one, which `dispose` removes. */
export function workDir(label: string, given?: string) {
  const path = given
    ? resolve(given)
    : mkdtempSync(join(tmpdir(), `capstan-${label}-`));
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return {
    path,
    async dispose() {
      if (!given) await rm(path, { recursive: true, force: true });
    },
  };
}

/** The text of every file under a folder, by relative path, in sorted order. */
export function readTree(dir: string): Record<string, string> {
  return Object.fromEntries(
    readdirSync(dir, { recursive: true, withFileTypes: true })
      .filter(entry => entry.isFile())
      .map(entry => relative(dir, join(entry.parentPath, entry.name)))
      .sort()
      .map(path => [path, readFileSync(join(dir, path), 'utf8')]),
  );
}
