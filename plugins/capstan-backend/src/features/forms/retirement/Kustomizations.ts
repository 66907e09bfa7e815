import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import {
  isFields,
  listAt,
  stringAt,
  stringsAt,
  valueAt,
  type Fields,
} from '@capstan-gitops/core';
import { isMap, isScalar, isSeq, parseDocument } from 'yaml';
import { ManifestFile } from '../../../git/ManifestFile';
import type { GitFile, Snapshot } from '../../../git/Snapshot';

const FILE_NAME = /(^|\/)(kustomization\.ya?ml|Kustomization)$/;
/** The fields whose entries are built into the output. */
const INCLUDING = ['resources', 'bases', 'components'];
/** The fields that fail the build if the object which they name is missing. */
const NAMING = ['patches', 'patchesStrategicMerge', 'replacements', 'vars'];

export interface Kustomization {
  file: GitFile;
  folder: string;
  value: Fields;
  /** The files and folders that are built into its output. */
  includes: Set<string>;
}

export const isKustomization = (path: string) => FILE_NAME.test(path);

/** The root is `''`. */
export const normalPath = (...parts: string[]) =>
  posix.join('/', ...parts).replace(/^\/|\/$/g, '');

export const folderOf = (path: string) => normalPath(path, '..');

/** A file that does not parse has none, and is broken whatever is removed. */
export function documentsIn(bytes: Uint8Array): unknown[] {
  try {
    return new ManifestFile(bytes).values;
  } catch {
    return [];
  }
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return value && typeof value === 'object'
    ? Object.values(value).flatMap(textsIn)
    : [];
}

/** A repository's kustomizations. Only a file that has changed is read again. */
export class Kustomizations {
  /** By blob. */
  #values = new Map<string, unknown>();

  async read(snapshot: Snapshot): Promise<Kustomization[]> {
    const values = new Map<string, unknown>();
    const all: Kustomization[] = [];
    for (const file of await snapshot.filesUnder('')) {
      if (!isKustomization(file.path)) continue;
      const value =
        this.#values.get(file.oid) ?? documentsIn(await snapshot.read(file))[0];
      values.set(file.oid, value);
      if (!isFields(value)) continue;
      const folder = folderOf(file.path);
      const entries = INCLUDING.flatMap(key => stringsAt(value, key));
      const includes = new Set(entries.map(it => normalPath(folder, it)));
      all.push({ file, folder, value, includes });
    }
    this.#values = values;
    return all;
  }
}

/** Those that name the file as one of their resources. */
export const listing = (all: Kustomization[], path: string) =>
  all.filter(it => it.includes.has(path));

/** Those whose output has the file's objects, at whatever remove. */
export function building(all: Kustomization[], path: string): Kustomization[] {
  const found = new Set(listing(all, path));
  for (const { folder } of found)
    for (const it of listing(all, folder)) found.add(it);
  return [...found];
}

/** All that is built into its output, at whatever remove. */
export function builtInto(all: Kustomization[], own: Kustomization) {
  const byFolder = new Map(all.map(it => [it.folder, it]));
  const paths = new Set(own.includes);
  for (const path of paths)
    for (const it of byFolder.get(path)?.includes ?? []) paths.add(it);
  return paths;
}

/** Whether it needs the file for something other than its objects, such as a patch. */
export function readsOtherwise({ folder, value }: Kustomization, path: string) {
  const rest = Object.entries(value).filter(([it]) => !INCLUDING.includes(it));
  return textsIn(rest.map(([, it]) => it)).some(
    // A generator's entry may be KEY=PATH.
    it => normalPath(folder, it.replace(/^[^=\n]*=/, '')) === path,
  );
}

/** Whether its build fails without this object. A patch with a `target` may match nothing. */
export async function needsObject(
  snapshot: Snapshot,
  { folder, value }: Kustomization,
  { kind, name }: { kind: string; name: string },
): Promise<boolean> {
  const files = await snapshot.filesUnder('');
  async function contentOf(entry: unknown): Promise<unknown[]> {
    const text =
      typeof entry === 'string'
        ? entry
        : (stringAt(entry, 'path') ?? stringAt(entry, 'patch'));
    if (text === undefined) return [entry];
    const path = normalPath(folder, text);
    const file = files.find(it => it.path === path);
    const bytes = file ? await snapshot.read(file) : Buffer.from(text);
    return documentsIn(bytes).flat();
  }
  const isIt = (ref: unknown) =>
    (stringAt(ref, 'kind') ?? kind) === kind &&
    (stringAt(ref, 'metadata', 'name') ?? stringAt(ref, 'name')) === name;

  const entries = NAMING.flatMap(key => listAt(value, key));
  for (const entry of entries.filter(it => !valueAt(it, 'target'))) {
    for (const it of await contentOf(entry)) {
      const ref = valueAt(it, 'source') ?? valueAt(it, 'objref') ?? it;
      if (isIt(ref)) return true;
    }
  }
  return false;
}

/** Takes the first entry that `isIt` picks out of the text, or puts another in its place. */
function editEntry(
  text: string,
  isIt: (entry: unknown) => boolean,
  successor?: string,
): string | undefined {
  const { contents } = parseDocument(text, { schema: 'failsafe' });
  for (const { key, value: list } of isMap(contents) ? contents.items : []) {
    if (!isScalar(key) || !INCLUDING.includes(String(key.value))) continue;
    if (!isSeq(list)) continue;
    const item = list.items.find(it => isScalar(it) && isIt(it.value));
    if (!isScalar(item)) continue;
    const [start, end] = item.range!;
    const [before, after] = [text.slice(0, start), text.slice(end)];
    if (successor) return before + JSON.stringify(successor) + after;
    if (list.flow)
      return /^\s*,/.test(after)
        ? before + after.replace(/^\s*,\s*/, '')
        : before.replace(/,\s*$/, '') + after;
    const rest =
      before.replace(/[ \t]*-\s+$/, '') + after.replace(/^[^\n]*\n?/, '');
    if (list.items.length > 1) return rest;
    // Kustomize refuses a file whose only field is null.
    const colon = rest.indexOf(':', key.range![1]) + 1;
    return `${rest.slice(0, colon)} []${rest.slice(colon)}`;
  }
  return undefined;
}

/**
 * A kustomization's text without its entries for a file, or with another file in their
 * place. Throws if anything else in it would change.
 */
export function unlisted(
  bytes: Uint8Array,
  { folder, value }: Kustomization,
  path: string,
  successorPath?: string,
): string {
  const isIt = (entry: unknown) => normalPath(folder, String(entry)) === path;
  const successor =
    successorPath && posix.relative(`/${folder}`, `/${successorPath}`);
  const expected = { ...value };
  for (const key of INCLUDING.filter(it => Array.isArray(value[it])))
    expected[key] = listAt(value, key).flatMap(it =>
      isIt(it) ? (successor ?? []) : [it],
    );

  let text = Buffer.from(bytes).toString();
  if (!Buffer.from(text).equals(bytes)) throw new Error('it is not UTF-8');
  let next: string | undefined = text;
  while (next !== undefined) {
    text = next;
    next = editEntry(text, isIt, successor);
  }
  if (!isDeepStrictEqual(documentsIn(Buffer.from(text))[0], expected))
    throw new Error('its other entries would change');
  return text;
}
