import { toJson } from '@capstan-gitops/core/manifests';
import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { CliError } from '../../errors';
import { ManifestError, readManifests } from '../../manifests';
import { describeManifest } from '../../manifests/Manifest';
import { DocumentParser } from '../../manifests/parseDocument';
import { decodeFile } from '../../manifests/readManifests';
import { entriesOf, MAX_SOURCE_BYTES, readFile } from '../../repository/files';
import type { Source } from '../../repository/Source';
import {
  CATALOG_INFO_NAMES,
  isBackstageApi,
  withoutBackstageDocuments,
} from '../backstageDocuments';
import type { SourceOptions } from '../options';
import type { Renderer, Rendering } from '../Renderer';

export const SKIP_MARKER = '+argocd:skip-file-rendering';
const KUBERNETES_API = /^(v1$|([a-z]+|[\w.]+\.k8s\.io|argoproj\.io)\/)/;
const ENVELOPE = ['apiVersion', 'kind', 'metadata'];

/** Relative paths, in the order of Go's directory walk. Links to directories are not entered. */
function* walk(
  source: Source,
  folder: string,
  recurse: boolean,
): Generator<string> {
  for (const entry of entriesOf(join(source.directory, folder))) {
    const path = folder + entry.name;
    if (!entry.isDirectory()) {
      if (/\.(ya?ml|json|jsonnet)$/.test(path)) yield path;
    } else if (recurse && entry.name !== '.git') {
      yield* walk(source, `${path}/`, recurse);
    }
  }
}

export async function selectFiles(
  source: Source,
  options: SourceOptions,
): Promise<string[]> {
  const paths = [...walk(source, '', options.recurse ?? false)];
  const { include, exclude } = options;
  if (!include && !exclude) return paths;
  const { compileFilter } = await import('../glob');
  const isIncluded = include ? compileFilter(include, 'include') : () => true;
  const isExcluded = exclude ? compileFilter(exclude, 'exclude') : () => false;
  return paths.filter(path => isIncluded(path) && !isExcluded(path));
}

/**
 * Argo CD asks for all three keys. Two at the top level are enough here, as
 * passing over a manifest with one misspelt key would prune its object.
 */
function looksLikeManifest(text: string): boolean {
  const atTop = ENVELOPE.filter(key =>
    new RegExp(`^["']?${key}["']? *:`, 'im').test(text),
  );
  // A YAML file may hold JSON, whose keys are quoted and indented.
  const colon = /^\s*(---\s*)?\{/.test(text) ? '"? *:' : ':';
  return (
    atTop.length >= 2 ||
    ENVELOPE.every(key => new RegExp(key + colon).test(text))
  );
}

function readInto(
  rendering: Rendering,
  text: string,
  file: string,
  parser: DocumentParser,
): void {
  try {
    for (const manifest of readManifests(text, file, parser))
      rendering.manifests.push(manifest);
  } catch (error) {
    const isOtherData =
      error instanceof ManifestError &&
      error.mayBeOtherData &&
      !file.endsWith('.json') &&
      !looksLikeManifest(text);
    if (!isOtherData) throw error;
    if (!basename(file).startsWith('.argocd-source'))
      rendering.warnings.push(
        `${file} was passed over, as it holds no manifests (line ${error.line}: ${error.reason})`,
      );
  }
}

/** An entity may have any apiVersion, so only what is plainly Kubernetes' own is kept. */
function readCatalogFileInto(
  rendering: Rendering,
  text: string,
  file: string,
  parser: DocumentParser,
): void {
  const apis = [...text.matchAll(/^apiVersion:[ \t"']*(.*)/gm)];
  if (apis.every(([, api]) => isBackstageApi(api))) return;
  const manifests = readManifests(text, file, parser);
  for (const manifest of withoutBackstageDocuments(manifests)) {
    if (KUBERNETES_API.test(String(manifest.object.apiVersion)))
      rendering.manifests.push(manifest);
    else
      rendering.warnings.push(
        `${describeManifest(manifest)} is taken for a catalog entity; if it is a manifest, move it to another file`,
      );
  }
}

/** Argo CD reads a plugin's JSON as YAML, which makes U+0085 a space and refuses its neighbours. */
function refuseControlCharacters({ manifests }: Rendering): void {
  for (const manifest of manifests) {
    const [found] = /[\u007f-\u009f]/.exec(toJson(manifest.object)) ?? [];
    if (!found) continue;
    const code = found.charCodeAt(0).toString(16).toUpperCase();
    throw new CliError(
      `${describeManifest(manifest)} has the control character U+00${code}, which Argo CD cannot take from a plugin. Remove it, or put the text in binaryData.`,
    );
  }
}

export const renderDirectory: Renderer = async ({ source, options, env }) => {
  const rendering: Rendering = { manifests: [], warnings: [] };
  const parser = new DocumentParser();
  let total = 0;
  for (const name of await selectFiles(source, options)) {
    const path = join(source.directory, name);
    const file = source.show(path);
    const real = source.confine(path);
    if (!real || statSync(real).isDirectory()) {
      rendering.warnings.push(
        `${file} was passed over, as it links to no file`,
      );
      continue;
    }
    const bytes = readFile(real, file);
    total += bytes.length;
    if (total > MAX_SOURCE_BYTES)
      throw new CliError(
        `${file} takes the manifests past ${MAX_SOURCE_BYTES / 1e6} MB in all; split the application, or use "exclude"`,
      );
    if (bytes.includes(SKIP_MARKER)) continue;
    if (name.endsWith('.jsonnet'))
      throw new CliError(
        `${file}: Jsonnet is not supported. Leave the file out with "exclude", or pipe its output through "capstan stamp".`,
      );
    const text = decodeFile(bytes, file);
    if (text.includes(SKIP_MARKER)) continue;
    if (CATALOG_INFO_NAMES.includes(basename(name)))
      readCatalogFileInto(rendering, text, file, parser);
    else readInto(rendering, text, file, parser);
  }
  if (env.ARGOCD_APP_NAME) refuseControlCharacters(rendering);
  return rendering;
};
