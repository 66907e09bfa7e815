import type {
  ObjectRef,
  Problem,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  compareText,
  excerpt,
  stringMapAt,
  tryParseJson,
  type StringMap,
} from '../../kubernetes';
import { clean, type Parsed } from '../names';

export const MAX_ANNOTATION_LENGTH = 8192;
const MAX_LIST_ITEMS = 100;
const MAX_PROBLEMS = 20;

/** How to read one kind of value, and what to tell someone who got it wrong. */
export interface ValueFormat<T = string> {
  parse(raw: string): Omit<Parsed, 'value'> & { value?: T };
  expected: string;
}

/** Quotes a tenant's text in a message, short and without a URL's password. */
export function quote(text: string): string {
  const head = text.slice(0, 400).replace(/\/\/[^/\s]*@/g, '//');
  return JSON.stringify(excerpt(head, 100));
}

/** A problem's message without the value that it starts by quoting. */
export function withoutValue({ message }: Problem): string {
  return message.replace(/^"(?:[^"\\]|\\.)*"/, 'A value');
}

// `depends-on`, `dependsOn` and `Depends_On` are the same key.
const canonical = (name: string) => name.toLowerCase().replace(/[-_.]/g, '');

/** Reads one object's annotations under a prefix, noting all that it changes or drops. */
export class AnnotationReader {
  readonly problems: Problem[] = [];
  readonly #entries = new Map<string, { key: string; value: string }>();

  constructor(
    annotations: StringMap,
    readonly prefix: string,
    private readonly object: ObjectRef,
  ) {
    // In descending order the lower-case spelling comes first, and wins.
    const keys = Object.keys(annotations).sort((a, b) => compareText(b, a));
    for (const key of keys) {
      if (!key.toLowerCase().startsWith(`${prefix}/`)) continue;
      const name = canonical(key.slice(prefix.length + 1));
      const value = annotations[key];
      const first = this.#entries.get(name);
      if (!first) {
        this.#entries.set(name, { key, value });
      } else if (clean(first.value) !== clean(value)) {
        const message = `It is another spelling of ${first.key}, whose value is used.`;
        this.#note('rejected', key, message, 'Keep one of the two.');
      }
    }
  }

  get isEmpty(): boolean {
    return this.#entries.size === 0;
  }

  /** Whether the key is there, even with a blank value. */
  has(name: string): boolean {
    return this.#entries.has(canonical(name));
  }

  /** The trimmed value. A blank one reads as absent. */
  raw(name: string): string | undefined {
    const entry = this.#entries.get(canonical(name));
    if (entry && entry.value.length > MAX_ANNOTATION_LENGTH) {
      const limit = `${MAX_ANNOTATION_LENGTH} characters`;
      this.reject(name, `The value is longer than ${limit}.`, 'Shorten it.');
      return undefined;
    }
    return (entry && clean(entry.value)) || undefined;
  }

  value<T>(name: string, format: ValueFormat<T>): T | undefined {
    const raw = this.raw(name);
    return raw === undefined ? undefined : this.#parse(name, raw, format);
  }

  list<T>(
    name: string,
    format: ValueFormat<T>,
    split: (raw: string) => string[] = splitList,
  ): T[] | undefined {
    const raw = this.raw(name);
    if (raw === undefined) return undefined;
    const items = split(raw).map(clean).filter(Boolean);
    if (items.length > MAX_LIST_ITEMS) {
      const message = `Only the first ${MAX_LIST_ITEMS} of ${items.length} items are used.`;
      this.reject(name, message, 'Shorten the list.');
    }
    return items
      .slice(0, MAX_LIST_ITEMS)
      .flatMap(item => this.#parse(name, item, format) ?? []);
  }

  reject(name: string, message: string, fix: string): void {
    this.#note('rejected', this.#keyOf(name), message, fix);
  }

  rejectUnknownKeys(known: readonly string[]): void {
    const names = new Set(known.map(canonical));
    for (const [name, { key }] of this.#entries) {
      if (names.has(name)) continue;
      const fix = `Remove it, or use one of: ${known.join(', ')}.`;
      this.#note('rejected', key, 'The key has no meaning here.', fix);
    }
  }

  #parse<T>(name: string, raw: string, format: ValueFormat<T>): T | undefined {
    const { value, corrected } = format.parse(raw);
    const fix = `Use ${format.expected}.`;
    if (value === undefined) {
      this.reject(name, `${quote(raw)} was dropped.`, fix);
    } else if (corrected) {
      const message = `${quote(raw)} was changed to ${quote(String(value))}.`;
      this.#note('corrected', this.#keyOf(name), message, fix);
    }
    return value;
  }

  #keyOf(name: string): string {
    return this.#entries.get(canonical(name))?.key ?? `${this.prefix}/${name}`;
  }

  #note(
    type: Problem['type'],
    annotation: string,
    message: string,
    fix: string,
  ) {
    if (this.problems.length >= MAX_PROBLEMS) return;
    this.problems.push({ type, object: this.object, annotation, message, fix });
  }
}

const NO_OBJECT = { cluster: '', namespace: '', kind: '', name: '' };

/** Reads the annotations of a manifest or entity, for a caller that does not report problems. */
export const annotationsIn = (raw: unknown, prefix: string) =>
  new AnnotationReader(
    stringMapAt(raw, 'metadata', 'annotations'),
    prefix,
    NO_OBJECT,
  );

/** The items of a JSON array, or `undefined` if the text is not one. */
export function jsonItems(raw: string): unknown[] | undefined {
  const parsed = raw.startsWith('[') && tryParseJson(raw);
  return Array.isArray(parsed) ? parsed : undefined;
}

/** Splits on commas and lines. Also takes `[a, b]`, a JSON array, or `- a` lines. */
function splitList(raw: string): string[] {
  const items = jsonItems(raw);
  if (items?.every(item => typeof item === 'string')) return items;
  return raw
    .replace(/^\[(.*)\]$/s, '$1')
    .split(/[,\n]/)
    .map(item => item.trim().replace(/^- /, ''));
}
