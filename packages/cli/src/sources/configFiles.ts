import { isFields } from '@capstan-gitops/core';
import { CliError } from '../errors';
import { decodeFile, readDocuments } from '../manifests/readManifests';
import { readFile } from '../repository/files';
import type { Source } from '../repository/Source';

/** The documents of a renderer's own file, such as a kustomization, read in order to check it. */
export function parseConfig(text: string, shown: string): unknown[] {
  // Go's parser starts a new line at these characters, and so would see keys that this check does not.
  if (/[\u0085\u2028\u2029]/.test(text))
    throw new CliError(
      `${shown} has a Unicode line separator; replace it with a plain line break`,
    );
  return readDocuments(text, shown);
}

export function readConfig(source: Source, path: string): unknown[] {
  const shown = source.show(path);
  return parseConfig(decodeFile(readFile(path, shown), shown), shown);
}

/**
 * The values at a path of lower-case keys, with lists opened on the way. Keys
 * match in any letter case, as they do for Go's decoder.
 */
export function valuesAt(value: unknown, ...path: string[]): unknown[] {
  if (Array.isArray(value))
    return value.flatMap(item => valuesAt(item, ...path));
  if (path.length === 0) return [value];
  if (!isFields(value)) return [];
  return Object.keys(value)
    .filter(key => key.toUpperCase().toLowerCase() === path[0])
    .flatMap(key => valuesAt(value[key], ...path.slice(1)));
}

export function textsAt(value: unknown, ...path: string[]): string[] {
  return valuesAt(value, ...path).filter(
    (item): item is string => typeof item === 'string' && item !== '',
  );
}
