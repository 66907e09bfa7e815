import { statSync } from 'node:fs';
import { join } from 'node:path';
import { ANNOTATION_FORM } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  parseKatalog,
  targetOf,
  type Target,
} from '@capstan-gitops/core/forms';
import type { Context } from '../Command';
import { CliError } from '../errors';
import { expand } from '../forms/expand';
import {
  asAscii,
  holdsKatalog,
  type KatalogFile,
  type Katalogs,
} from '../forms/findKatalogs';
import { findUnmatched, formOf } from '../forms/unmatched';
import { readManifests, type Manifest } from '../manifests';
import type { Finding } from '../policies/Finding';
import { entriesOf, MAX_SOURCE_BYTES, readFile } from '../repository/files';
import { isPresent, type Source } from '../repository/Source';
import { destinationOf } from '../sources';
import { SKIP_MARKER } from '../sources/directory/render';
import { findKustomization } from '../sources/kustomize/findKustomization';
import { withoutStamps } from '../stamp/prepareStamping';
import { stampSettings } from '../stamp/stampSettings';
import { findingOfUnmatched, findingsOfExpansion } from './checkKatalogs';
import type { CheckOptions } from './options';

interface RepositoryScan {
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
function scanRepository(source: Source, targets: Target[]): RepositoryScan {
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

/**
 * A Katalog that loads can still refuse resources that it took before, and then
 * nothing in their folders deploys. `covered` has the files that are checked anyway.
 */
export function checkResourcesElsewhere(
  { targets, files }: Katalogs,
  covered: Set<string>,
  { source, options, env }: Context<CheckOptions>,
): { checked: number; findings: Finding[] } {
  const scan = scanRepository(source, targets);
  const rivals = scan.katalogs
    .filter(it => !files.includes(it.file))
    .flatMap(it => parseKatalog(it.file, it.bytes).targets);
  const settings = {
    namespace: destinationOf(options, env),
    annotationPrefix: stampSettings(options, env).annotationPrefix,
    stamp: withoutStamps,
  };
  const isElsewhere = ({ file }: { file: string }) => !covered.has(file);

  // One by one, as two environments may each have a resource of one name.
  const expansions = scan.manifests
    .filter(isElsewhere)
    .flatMap(it => expand([it], targets, settings).expansions);
  const judged = expansions.flatMap(expansion => {
    const rival = targetOf(rivals, expansion.resource.object);
    return findingsOfExpansion(expansion).map((finding): Finding => {
      if (!rival || !finding.blocks) return finding;
      const message = `${finding.message} (unless its Application uses ${rival.file})`;
      return { ...finding, outcome: 'unknown', blocks: false, message };
    });
  });
  const unmatched = findUnmatched(scan.manifests, targets, options).filter(
    ({ resource }) =>
      isElsewhere(resource) && !targetOf(rivals, resource.object),
  );
  return {
    checked: expansions.length + unmatched.length,
    findings: [...judged, ...unmatched.map(it => findingOfUnmatched(it, true))],
  };
}
