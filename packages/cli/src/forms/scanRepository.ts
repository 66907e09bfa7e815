import { ANNOTATION_FORM } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Target } from '@capstan-gitops/core/forms';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { CliError } from '../errors';
import { readManifests, type Manifest } from '../manifests';
import { entriesOf, MAX_SOURCE_BYTES, readFile } from '../repository/files';
import { isPresent, type Source } from '../repository/Source';
import { SKIP_MARKER } from '../sources/directory/render';
import { findKustomization } from '../sources/kustomize/findKustomization';
import { asAscii, holdsKatalog, type KatalogFile } from './findKatalogs';
import { formOf } from './unmatched';

export interface RepositoryScan {
  katalogs: KatalogFile[];
  /** What forms made, and the plain manifests of files that mention a target. */
  manifests: Manifest[];
}

/** `isPartial`: under a kustomization or a chart, where a file may be a patch or a template. */
function* filesIn(
  folder: string,
  isUnderRenderer = false,
): Generator<{ path: string; isPartial: boolean }> {
  const isPartial =
    isUnderRenderer ||
    findKustomization(folder) !== undefined ||
    isPresent(join(folder, 'Chart.yaml'));
  for (const entry of entriesOf(folder)) {
    const path = join(folder, entry.name);
    if (/^\.|^node_modules$/.test(entry.name)) continue;
    if (entry.isDirectory()) yield* filesIn(path, isPartial);
    else if (entry.isFile() && /\.(ya?ml|json)$/.test(entry.name))
      yield { path, isPartial };
  }
}

function manifestsIn({ file, bytes }: KatalogFile): Manifest[] {
  try {
    return readManifests(bytes, file);
  } catch (error) {
    // No change to a Katalog broke this file, and a check of its folder reports it.
    if (error instanceof CliError) return [];
    throw error;
  }
}

/** Finds, anywhere in the repository, what a change to these targets can affect. */
export function scanRepository(
  source: Source,
  targets: Target[],
): RepositoryScan {
  const clues = targets.flatMap(it => [it.kind, it.group]);
  const scan: RepositoryScan = { katalogs: [], manifests: [] };
  for (const { path, isPartial } of filesIn(source.root)) {
    if (statSync(path).size > MAX_SOURCE_BYTES) continue;
    const file = source.show(path);
    const found = { file, bytes: readFile(path, file) };
    const roughly = asAscii(found.bytes);
    if (holdsKatalog(found)) scan.katalogs.push(found);
    else if (
      [...clues, ANNOTATION_FORM].some(clue => roughly.includes(clue)) &&
      !roughly.includes(SKIP_MARKER)
    )
      scan.manifests.push(
        ...manifestsIn(found).filter(it => !isPartial || formOf(it.object)),
      );
  }
  return scan;
}
