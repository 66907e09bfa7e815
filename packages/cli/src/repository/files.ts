import {
  existsSync,
  readdirSync,
  readFileSync,
  realpathSync,
  statSync,
  type Dirent,
} from 'node:fs';
import { join } from 'node:path';
import { CliError } from '../errors';

/** Argo CD's own limit for a directory of manifests. */
export const MAX_SOURCE_BYTES = 10_000_000;

/** Refuses what is too large, and what might never end, such as a named pipe. */
export function readFile(
  path: string,
  shown: string,
  limit = MAX_SOURCE_BYTES,
): Buffer {
  const stats = statSync(path);
  if (!stats.isFile()) throw new CliError(`${shown} is not a regular file`);
  if (stats.size > limit)
    throw new CliError(`${shown} is larger than ${limit / 1e6} MB`);
  return readFileSync(path);
}

/** A folder's entries in Go's order, which is by the bytes of their names. */
export function entriesOf(folder: string): Dirent[] {
  return readdirSync(folder, { withFileTypes: true })
    .map(entry => ({ entry, bytes: Buffer.from(entry.name) }))
    .sort((a, b) => Buffer.compare(a.bytes, b.bytes))
    .map(({ entry }) => entry);
}

/** Gives the real path, or `undefined` if nothing is there. Throws if it may not be read. */
export type ResolvePath = (path: string) => string | undefined;

export const anywhere: ResolvePath = path =>
  existsSync(path) ? realpathSync.native(path) : undefined;

/** The files below a folder, each once. Dot names are skipped: a mounted ConfigMap has each file again under `..data`. */
export function* filesBelow(
  folder: string,
  skipped: RegExp,
  resolvePath = anywhere,
  seen = new Set([resolvePath(folder)]),
): Generator<string> {
  for (const name of readdirSync(folder).sort()) {
    if (name.startsWith('.') || skipped.test(name)) continue;
    const path = join(folder, name);
    const real = resolvePath(path);
    if (!real) throw new CliError(`${path} links to no file`);
    if (seen.has(real)) continue;
    seen.add(real);
    if (statSync(real).isDirectory())
      yield* filesBelow(path, skipped, resolvePath, seen);
    else yield path;
  }
}
