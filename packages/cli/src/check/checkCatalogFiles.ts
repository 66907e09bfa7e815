import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Finding } from '../policies/Finding';
import { readFile } from '../repository/files';
import type { Source } from '../sources';
import { CATALOG_INFO_NAMES } from '../sources/backstageDocuments';
import {
  findCatalogInfo,
  MAX_CATALOG_INFO_BYTES,
} from '../stamp/prepareStamping';
import { checkCatalogInfo } from './checkCatalogInfo';
import type { CheckOptions } from './options';

function* catalogFilesBelow(directory: string): Generator<string> {
  for (const entry of readdirSync(directory, { withFileTypes: true })) {
    const path = join(directory, entry.name);
    if (CATALOG_INFO_NAMES.includes(entry.name)) yield path;
    else if (entry.isDirectory() && !/^\.|^node_modules$/.test(entry.name))
      yield* catalogFilesBelow(path);
  }
}

/** Checks the nearest catalog-info file, and with `recurse` all those below. */
export async function checkCatalogFiles(source: Source, options: CheckOptions) {
  const nearest = findCatalogInfo(source, options['catalog-info']?.trim());
  const below = options.recurse ? [...catalogFilesBelow(source.directory)] : [];
  const paths = [nearest, ...below.sort().map(path => source.confine(path))];
  const findings: Finding[] = [];
  let canStamp = true;
  for (const path of new Set(paths.filter(it => it !== undefined))) {
    const file = source.show(path);
    const bytes = readFile(path, file, MAX_CATALOG_INFO_BYTES);
    const found = await checkCatalogInfo(bytes, file);
    if (path === nearest) canStamp = !found.some(it => it.blocks);
    findings.push(...found);
  }
  return { findings, canStamp };
}
