import { existsSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { firstOfEach, pasteMistake } from '@capstan-gitops/core';
import {
  findTargetClashes,
  parseKatalog,
  type Katalog,
} from '@capstan-gitops/core/forms';
import type { Environment } from '../Command';
import { CliError, messageOf } from '../errors';
import { ManifestError } from '../manifests';
import { decodeFile, readDocuments } from '../manifests/readManifests';
import {
  anywhere,
  filesBelow,
  MAX_SOURCE_BYTES,
  readFile,
  type ResolvePath,
} from '../repository/files';
import { isPresent, isWithin, type Source } from '../repository/Source';
import { mountedPaths } from '../settings';
import type { SourceOptions } from '../sources';
import { selectFiles } from '../sources/directory/render';
import { isKatalog } from './isKatalog';

export interface KatalogFile {
  /** As the user would type it. */
  file: string;
  bytes: Buffer;
}

// A ConfigMap's key need not have an extension.
const CANDIDATE_NAME = /\.(ya?ml|json)$|^[^.]+$/i;
const MENTION = /katalog|orkestra\.orkspace\.io/i;
const HEADER = /^[ \t]{0,4}["']?(kind|apiVersion)["']?[ \t]*:.*/gim;

/** Good enough to search for a word. Without its NULs, UTF-16 reads as ASCII. */
export const asAscii = (bytes: Buffer) =>
  bytes.toString('latin1').replaceAll('\0', '');

export function holdsKatalog({ file, bytes }: KatalogFile): boolean {
  const roughly = asAscii(bytes);
  if (!MENTION.test(roughly)) return false;
  try {
    return readDocuments(decodeFile(bytes, file), file).some(isKatalog);
  } catch (error) {
    if (!(error instanceof ManifestError)) throw error;
    return roughly.match(HEADER)?.some(line => MENTION.test(line)) ?? false;
  }
}

function read(path: string, source: Source): KatalogFile {
  const file = source.show(path);
  return { file, bytes: readFile(path, file) };
}

/** A path that gives no Katalog is an error, since Argo CD would prune the children. */
function readPath(
  path: string,
  resolvePath: ResolvePath,
  source: Source,
): KatalogFile[] {
  const shown = source.show(path);
  const real = resolvePath(path);
  if (!real) throw new CliError(`the Katalog path ${shown} does not exist`);
  if (!statSync(real).isDirectory()) return [read(path, source)];
  const found: KatalogFile[] = [];
  let total = 0;
  for (const candidate of filesBelow(path, /^node_modules$/, resolvePath)) {
    if (!CANDIDATE_NAME.test(basename(candidate))) continue;
    const file = read(candidate, source);
    total += file.bytes.length;
    if (total > MAX_SOURCE_BYTES)
      throw new CliError(`${shown} has more than ${MAX_SOURCE_BYTES / 1e6} MB`);
    if (holdsKatalog(file)) found.push(file);
  }
  if (found.length > 0) return found;
  throw new CliError(`there is no Katalog in ${shown}`);
}

function confinedTo(source: Source): ResolvePath {
  return path => {
    try {
      return source.confine(path);
    } catch (error) {
      throw new CliError(
        `${messageOf(error)}. For a Katalog from elsewhere, put its absolute path in CAPSTAN_KATALOG_PATH.`,
      );
    }
  };
}

/**
 * Looks for a named Katalog from the source directory, like other paths, or else from the
 * working directory, as a shell completes it.
 */
function readNamed(name: string, source: Source, env: Environment) {
  const fromSource = source.resolveFile(name);
  const isThere = isWithin(source.root, fromSource) && isPresent(fromSource);
  const typed = resolve(name);
  // A repository must not learn from the message which files the sidecar has.
  if (isThere || env.ARGOCD_APP_PARAMETERS !== undefined || !existsSync(typed))
    return readPath(fromSource, confinedTo(source), source);
  // Whoever types the command may name any file, but a repository's links may not.
  const resolvePath = isWithin(source.root, typed)
    ? confinedTo(source)
    : anywhere;
  return readPath(typed, resolvePath, source);
}

/** The operator's Katalogs, and then those that the options name. */
export function givenKatalogs(
  names: string[],
  source: Source,
  env: Environment,
): KatalogFile[] {
  if (names.includes('')) throw new CliError('a Katalog path is empty');
  return [
    ...mountedPaths(env, 'CAPSTAN_KATALOG_PATH').flatMap(path =>
      readPath(path, anywhere, source),
    ),
    ...names.flatMap(name => readNamed(name, source, env)),
  ];
}

/** The Katalogs among a directory's files, whatever renders it. */
export async function katalogsIn(
  source: Source,
  options: SourceOptions,
): Promise<KatalogFile[]> {
  return (await selectFiles(source, options)).flatMap(name => {
    const path = join(source.directory, name);
    const real = anywhere(path);
    if (!real || !isWithin(source.root, real)) return [];
    // Skips such a file. The renderer refuses it if it is needed.
    const stats = statSync(real);
    if (!stats.isFile() || stats.size > MAX_SOURCE_BYTES) return [];
    return [read(path, source)].filter(holdsKatalog);
  });
}

export interface Katalogs extends Katalog {
  files: string[];
}

function parse({ file, bytes }: KatalogFile): Katalog {
  const katalog = parseKatalog(file, bytes);
  const isUnreadable = katalog.errors.some(it => it.key === '');
  const mistake = isUnreadable && pasteMistake(String(bytes));
  if (!mistake) return katalog;
  const { linesBefore, message } = mistake;
  const errors = [{ file, key: '', line: linesBefore + 1, message }];
  return { ...katalog, errors };
}

/** The same content counts once, however often and by whichever way it is given. */
export function loadKatalogs(given: KatalogFile[]): Katalogs {
  const files = firstOfEach(given, ({ bytes }) => bytes.toString('latin1'));
  const katalogs = files.map(parse);
  const targets = katalogs.flatMap(it => it.targets);
  return {
    files: files.map(it => it.file),
    targets,
    errors: [
      ...katalogs.flatMap(it => it.errors),
      ...findTargetClashes(targets),
    ],
    warnings: katalogs.flatMap(it => it.warnings),
  };
}
