import { readFileSync, statSync } from 'node:fs';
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
