import {
  PolicyError,
  readPolicySet,
  type PolicySet,
} from '@capstan-gitops/core/admission';
import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { CliError } from '../errors';
import {
  ManifestError,
  placeOf,
  readManifests,
  type Manifest,
} from '../manifests';
import { DocumentParser } from '../manifests/parseDocument';
import { decodeFile } from '../manifests/readManifests';
import { MAX_SOURCE_BYTES, readFile } from '../repository/readFile';

const MANIFEST_NAME = /\.(ya?ml|json)$/i;
const NEVER_POLICIES = /^(kustomization|catalog-info)\.ya?ml$|\.md$/i;
const LOOKS_LIKE_MANIFEST =
  /ValidatingAdmissionPolicy|^["'{ ]?(apiVersion|kind)"?\s*:/im;

/** Dot names are skipped: a mounted ConfigMap has each file again under `..data`. */
function* filesIn(directory: string, seen: Set<string>): Generator<string> {
  for (const name of readdirSync(directory).sort()) {
    if (name.startsWith('.') || NEVER_POLICIES.test(name)) continue;
    const path = join(directory, name);
    if (!existsSync(path)) throw new CliError(`${path} links to no file`);
    const real = realpathSync(path);
    if (seen.has(real)) continue;
    seen.add(real);
    if (statSync(path).isDirectory()) yield* filesIn(path, seen);
    // A ConfigMap's key need not have an extension.
    else if (MANIFEST_NAME.test(name) || !name.includes('.')) yield path;
  }
}

function readPath(path: string, notices: string[]): Manifest[] {
  if (!existsSync(path))
    throw new CliError(`the policy path ${path} does not exist`);
  const isDirectory = statSync(path).isDirectory();
  const files = isDirectory ? [...filesIn(path, new Set())] : [path];
  const parser = new DocumentParser();
  let total = 0;
  const manifests = files.flatMap(file => {
    const bytes = readFile(file, file);
    total += bytes.length;
    if (total > MAX_SOURCE_BYTES)
      throw new CliError(`${path} has more than ${MAX_SOURCE_BYTES / 1e6} MB`);
    const text = decodeFile(bytes, file);
    try {
      return readManifests(text, file, parser);
    } catch (error) {
      const isOtherData =
        error instanceof ManifestError &&
        !error.isPastLimit &&
        !LOOKS_LIKE_MANIFEST.test(text);
      if (!isDirectory || !isOtherData) throw error;
      notices.push(`${file} was passed over, as it holds no manifests`);
      return [];
    }
  });
  if (manifests.length === 0)
    throw new CliError(`the policy path ${path} holds no manifests`);
  return manifests;
}

/** A path that gives no policy is an error, since everything would pass. */
export function loadPolicies(paths: string[]): PolicySet {
  const notices: string[] = [];
  const sources = paths
    .flatMap(path => readPath(path, notices))
    .map(manifest => ({ object: manifest.object, place: placeOf(manifest) }));
  try {
    const set = readPolicySet(sources);
    notices.push(...set.notices);
    if (set.policies.length > 0) return { ...set, notices };
  } catch (error) {
    throw error instanceof PolicyError ? new CliError(error.message) : error;
  }
  throw new CliError(
    [`there is no ValidatingAdmissionPolicy in ${paths.join(', ')}`, ...notices]
      .slice(0, 10)
      .join('\n'),
  );
}
