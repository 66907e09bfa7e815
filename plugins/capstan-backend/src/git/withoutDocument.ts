import { isDeepStrictEqual } from 'node:util';
import { parseAllDocuments } from 'yaml';
import { ManifestFile } from './ManifestFile';

const SEPARATOR = /^\uFEFF?---\s*$/;
const isBlank = (line: string) => line.trim() === '';

/** Separators and comments alone make a document without a value. */
const hasValue = (value: unknown) => value !== null && value !== '';

function cut(text: string, index: number): string {
  const options = { schema: 'failsafe', uniqueKeys: false } as const;
  const { contents } = parseAllDocuments(text, options)[index];
  const [start, end] = contents!.range;
  const lines = text.split(/(?<=\n)/);
  const lineAt = (offset: number) =>
    text.slice(0, offset).split('\n').length - 1;
  let [from, to] = [lineAt(start), lineAt(end - 1) + 1];
  // An indented comment is inside the document. One at the margin may be about the next.
  while (/^([ \t]+#|\s*$)/.test(lines[to] ?? 'end')) to++;
  while (/^(#|\s*$)/.test(lines[to - 1])) to--;

  // A separator goes too, unless it keeps a comment apart from the other documents.
  let [above, below] = [from - 1, to];
  while (above >= 0 && isBlank(lines[above])) above--;
  while (below < lines.length && isBlank(lines[below])) below++;
  const endsThere = below === lines.length || /^---/.test(lines[below]);
  if (above >= 0 && SEPARATOR.test(lines[above]) && endsThere)
    [from, to] = [above, below];
  else if (above < 0 && SEPARATOR.test(lines[below] ?? ''))
    [from, to] = [0, below + 1];
  return lines.toSpliced(from, to - from).join('');
}

/**
 * A YAML file without one of its documents, or null if that is its only one. Every
 * other line stays as it is. Throws if the others would not read as they did.
 */
export function withoutDocument(
  bytes: Uint8Array,
  index: number,
): string | null {
  const { values } = new ManifestFile(bytes);
  const others = values.toSpliced(index, 1).filter(hasValue);
  if (others.length === 0) return null;
  const text = Buffer.from(bytes).toString();
  if (!Buffer.from(text).equals(bytes)) throw new Error('it is not UTF-8');
  const rest = cut(text, index);
  const left = new ManifestFile(Buffer.from(rest)).values.filter(hasValue);
  if (!isDeepStrictEqual(left, others))
    throw new Error('its other documents would change');
  return rest;
}
