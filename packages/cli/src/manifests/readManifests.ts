import {
  decodeText,
  isFields,
  stringAt,
  type Fields,
} from '@capstan-gitops/core';
import { CliError, messageOf } from '../errors';
import type { Manifest } from './Manifest';
import { DocumentParser, LimitProblem, SyntaxProblem } from './parseDocument';
import { splitDocuments } from './splitDocuments';

export class ManifestError extends CliError {
  constructor(
    readonly file: string,
    readonly line: number | undefined,
    readonly reason: string,
    /** Whether the file may simply be something other than manifests. */
    readonly mayBeOtherData = false,
    readonly isPastLimit = false,
  ) {
    super(`${file}${line ? `:${line}` : ''}: ${reason}`);
  }
}

export function decodeFile(bytes: Uint8Array, file: string): string {
  try {
    return decodeText(bytes);
  } catch (error) {
    throw new CliError(`${file}: ${messageOf(error)}`);
  }
}

/** Argo CD's own test: a custom resource may have a field named items too. */
const isNullList = (object: Fields) =>
  object.items === null && !('spec' in object || 'status' in object);

function* objectsIn(
  value: unknown,
  line: number,
  parser: DocumentParser,
  inList = false,
): Generator<Omit<Manifest, 'file'>> {
  if (!isFields(value))
    throw new SyntaxProblem(
      'expected a Kubernetes object, with apiVersion, kind and metadata',
      line,
    );
  const ownLine = parser.lines.get(value) ?? line;
  const kind = stringAt(value, 'kind');
  if (!kind) {
    const subject = inList ? 'an item of the list' : 'the object';
    throw new SyntaxProblem(`${subject} has no kind`, ownLine);
  }
  // Argo CD unpacks any object with `items`. Unpack it here first, or policies would miss the items.
  if (Array.isArray(value.items)) {
    // The API server leaves the kind out of the items of a typed list.
    const implied = {
      apiVersion: value.apiVersion,
      kind: kind.replace(/List$/, ''),
    };
    for (const item of value.items) {
      const isBare = isFields(item) && !item.kind && !item.apiVersion;
      yield* objectsIn(
        isBare ? { ...implied, ...item } : item,
        ownLine,
        parser,
        true,
      );
    }
  } else if (!isNullList(value)) {
    yield { object: value, line: ownLine };
  }
}

/**
 * The objects of a YAML or JSON stream, as Argo CD's parser reads them. Empty
 * documents are skipped and Lists are opened. Throws a {@link ManifestError}.
 * Files that are read with one parser share its limits.
 */
export function readManifests(
  input: Uint8Array | string,
  file: string,
  parser = new DocumentParser(),
): Manifest[] {
  const stream = typeof input === 'string' ? input : decodeFile(input, file);
  const manifests: Manifest[] = [];
  try {
    for (const { text, line } of splitDocuments(stream)) {
      const value = parser.parse(text, line);
      if (value === null) continue;
      for (const found of objectsIn(value, line, parser))
        manifests.push({ ...found, file });
    }
  } catch (error) {
    if (!(error instanceof SyntaxProblem)) throw error;
    const { line, message } = error;
    const isPastLimit = error instanceof LimitProblem;
    const isOther = manifests.length === 0 && !isPastLimit;
    throw new ManifestError(file, line, message, isOther, isPastLimit);
  }
  return manifests;
}

/** The documents of a stream, whatever they hold, without the empty ones. */
export function readDocuments(stream: string, file: string): unknown[] {
  const parser = new DocumentParser();
  try {
    return [...splitDocuments(stream)]
      .map(({ text, line }) => parser.parse(text, line))
      .filter(value => value !== null);
  } catch (error) {
    if (!(error instanceof SyntaxProblem)) throw error;
    throw new ManifestError(file, error.line, error.message);
  }
}
