import { decodeText } from '../../documents/decodeText';
import { parseYamlDocuments } from '../../documents/parseYaml';
import { locatedMessage } from '../../documents/quoting';
import { stringAt, type Fields } from '../../kubernetes';
import { LIMITS, MAX_KATALOG_BYTES } from '../limits';
import type { FormDefinition, KatalogProblem } from '../model';
import type { Katalog, Target } from '../Target';
import { readDocument } from './readDocument';
import { KeyLines, Report } from './Report';

/** `FILE:LINE: KEY: MESSAGE` */
export function describeKatalogProblem(problem: KatalogProblem): string {
  const { file, line, key, message } = problem;
  return [line ? `${file}:${line}` : file, key, message]
    .filter(Boolean)
    .join(': ');
}

/** Errors for targets, of any files, that repeat an earlier one's name or kind. */
export function findTargetClashes(
  targets: readonly Target[],
): KatalogProblem[] {
  return targets.flatMap(({ file, key, line, ...target }, index) => {
    const earlier = targets.slice(0, index);
    const sameName = earlier.find(it => it.name === target.name);
    const other =
      sameName ??
      earlier.find(it => it.group === target.group && it.kind === target.kind);
    if (!other) return [];
    const what = sameName
      ? `target "${target.name}"`
      : `kind ${target.kind}.${target.group}`;
    const place = other.wholeKind
      ? other.file
      : `${other.key} in ${other.file}`;
    const advice =
      sameName && target.wholeKind
        ? '. Give this one another target in capstan.forms.definitions'
        : '';
    const message = `the ${what} is already defined by ${place}${advice}`;
    return { file, key, line, message };
  });
}

/** The target of an object's group and kind. */
export function targetOf(
  targets: readonly Target[],
  object: Fields,
): Target | undefined {
  const [group] = (stringAt(object, 'apiVersion') ?? '').split('/');
  return targets.find(it => it.group === group && it.kind === object.kind);
}

function inFileOrder(problems: KatalogProblem[]): KatalogProblem[] {
  const sorted = problems.toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0));
  const rest = sorted.splice(LIMITS.problems);
  if (rest.length === 0) return sorted;
  const message = `and ${rest.length} more`;
  return [...sorted, { file: rest[0].file, key: '', message }];
}

function read(file: string, content: Uint8Array | string): Katalog {
  const bytes =
    typeof content === 'string' ? new TextEncoder().encode(content) : content;
  if (bytes.length > MAX_KATALOG_BYTES)
    throw new Error(
      `the file is larger than the limit of ${MAX_KATALOG_BYTES / 1024} KiB`,
    );
  const text = decodeText(bytes);
  const documents = parseYamlDocuments(text);
  if (documents.length === 0) throw new Error('the file holds no Katalog');

  const places = new KeyLines(text);
  const reports = documents.map(({ line }) => new Report(file, places, line));
  const targets = documents.flatMap(({ value }, index) =>
    readDocument(value, reports[index]),
  );
  if (targets.length > LIMITS.targets)
    throw new Error(
      `the file has more than the limit of ${LIMITS.targets} CRDs`,
    );
  const errors = reports.flatMap(it => it.errors);
  errors.push(...findTargetClashes(targets));
  return {
    targets: errors.length > 0 ? [] : targets,
    errors: inFileOrder(errors),
    warnings: inFileOrder(reports.flatMap(it => it.warnings)),
  };
}

/** Reads a file of one or more Katalogs. Never throws. */
export function parseKatalog(
  file: string,
  content: Uint8Array | string,
): Katalog {
  try {
    return read(file, content);
  } catch (error) {
    const errors = [{ file, key: '', ...locatedMessage(error) }];
    return { targets: [], errors, warnings: [] };
  }
}

/**
 * Checks a form that does not come from a Katalog file, by the rules of one. Never throws.
 *
 * @param document - The name of the file or object that defines it.
 */
export function defineForm(document: string, form: FormDefinition): Katalog {
  const { apiTypes, ...serve } = form;
  const entry = {
    apiTypes,
    namespaced: form.namespace !== undefined,
    serve: { ...serve, enabled: true },
  };
  const { targets, errors, warnings } = parseKatalog(
    document,
    JSON.stringify({
      apiVersion: 'orkestra.orkspace.io/v1',
      kind: 'Katalog',
      spec: { crds: { form: entry } },
    }),
  );
  // Lines, and the keys above `apiTypes` and `serve`'s own, would point into the text made here.
  const located = (it: KatalogProblem) => ({
    ...it,
    key: it.key.replace(/^spec\.crds\.form(\.serve)?\.?/, ''),
    line: undefined,
  });
  return {
    targets: targets.map(it => ({
      ...it,
      key: 'form',
      line: undefined,
      isFromKatalog: false,
    })),
    errors: errors.map(located),
    warnings: warnings.map(located),
  };
}
