import { statSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { CliError } from '../../errors';
import { entriesOf } from '../../repository/files';
import type { Source } from '../../repository/Source';
import { compileGlob } from '../glob';

/** Links can make a small repository hold any number of paths. */
const MAX_FOLDERS = 100_000;

/**
 * The paths that a glob of value files matches, in Argo CD's order: by name,
 * and under `**` a folder's files before those of its subfolders.
 */
export function matchFiles(
  glob: string,
  subject: string,
  source: Source,
): string[] {
  const pattern = source.resolveFile(glob, subject);
  source.confine(pattern, subject);
  const parts = relative(source.root, pattern).split(sep);
  // For these patterns, Argo CD's order is not by name.
  if (
    parts.some(part => /\{[^}]*$|\{.*\{/.test(part)) ||
    (glob.includes('**') && glob.includes('{'))
  )
    throw new CliError(
      `${subject} may have one {a,b} between two slashes, with no slash inside it and no ** beside it. List the choices as entries of their own.`,
    );
  const tests = parts.map(part =>
    compileGlob(part.replaceAll('[^', '[!'), 'values'),
  );

  let visited = 0;
  function* walk(folder: string, at: number): Generator<string> {
    if (++visited > MAX_FOLDERS)
      throw new CliError(`${subject} covers more than ${MAX_FOLDERS} folders`);
    const isDeep = parts[at] === '**';
    const isLast = at === parts.length - 1;
    if (isDeep) yield* isLast ? [folder] : walk(folder, at + 1);
    for (const entry of entriesOf(folder)) {
      if (!isDeep && !tests[at](entry.name)) continue;
      const path = join(folder, entry.name);
      if (isLast) yield path;
      else if (!entry.isFile()) {
        const real = source.confine(path);
        if (real && statSync(real).isDirectory())
          yield* walk(path, isDeep ? at : at + 1);
      }
    }
  }
  return [...walk(source.root, 0)];
}
