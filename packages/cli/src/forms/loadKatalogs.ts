import { firstOfEach, pasteMistake } from '@capstan-gitops/core';
import {
  findTargetClashes,
  parseKatalog,
  type Katalog,
} from '@capstan-gitops/core/forms';
import type { KatalogFile } from './findKatalogs';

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
