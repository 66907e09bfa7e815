import { readBounded } from '@capstan-gitops/core';
import { existsSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { isatty } from 'node:tty';
import { CliError } from '../../errors';
import { readManifests, type Manifest } from '../../manifests';
import { DocumentParser } from '../../manifests/parseDocument';
import { filesBelow, readFile } from '../../repository/files';
import {
  CATALOG_INFO_NAMES,
  withoutBackstageDocuments,
} from '../../sources/backstageDocuments';
import { MAX_OUTPUT_BYTES } from '../../sources/programs';
import type { Deliverer, PreviewRequest } from './PreviewRequest';

/** The objects of one argument. */
export interface ManifestSet extends Deliverer {
  manifests: Manifest[];
}

const UNRENDERED = /^(Chart\.yaml|kustomization\.ya?ml)$/;

function filesAt(path: string): string[] {
  if (!existsSync(path)) throw new CliError(`${path} does not exist`);
  if (!statSync(path).isDirectory()) return [path];
  const files = [...filesBelow(path, /^node_modules$/)];
  const source = files.find(it => UNRENDERED.test(basename(it)));
  if (source)
    throw new CliError(
      `${source} has to be rendered first: capstan render DIR | capstan preview -`,
    );
  return files.filter(
    it =>
      /\.(ya?ml|json)$/.test(it) && !CATALOG_INFO_NAMES.includes(basename(it)),
  );
}

async function readStdin(): Promise<Uint8Array> {
  if (isatty(0)) throw new CliError('pipe the manifests to stdin');
  const tooLarge = new CliError(
    `stdin has more than ${MAX_OUTPUT_BYTES / 1e6} MB`,
  );
  return readBounded(process.stdin, MAX_OUTPUT_BYTES, tooLarge);
}

/** Reads files, folders and `-`. One without objects is an error, as a renderer that failed prints nothing. */
export async function readPaths(
  paths: PreviewRequest['paths'],
): Promise<ManifestSet[]> {
  if (paths.filter(({ path }) => path === '-').length > 1)
    throw new CliError('stdin can be read only once');
  const parser = new DocumentParser();
  const sets: ManifestSet[] = [];
  for (const { path, ...deliverer } of paths) {
    const manifests = withoutBackstageDocuments(
      path === '-'
        ? readManifests(await readStdin(), 'stdin', parser)
        : filesAt(path).flatMap(file =>
            readManifests(readFile(file, file, MAX_OUTPUT_BYTES), file, parser),
          ),
    );
    if (manifests.length === 0)
      throw new CliError(
        `${path === '-' ? 'stdin' : path} has no Kubernetes objects`,
      );
    sets.push({ manifests, ...deliverer });
  }
  return sets;
}
