import { isMap, isScalar, isSeq } from 'yaml';
import { YamlTrees } from '../../documents/YamlTrees';
import { keyPath } from '../../kubernetes';
import type { KatalogProblem } from '../model';

export type Path = readonly PropertyKey[];

type Entries = Map<PropertyKey, [unknown, unknown]>;

/** The syntax trees of a text that is known to parse, to find a key's line. */
export class KeyLines {
  readonly #trees: YamlTrees;
  /** By their first line. */
  readonly #roots = new Map<number, unknown>();
  readonly #entries = new Map<unknown, Entries>();

  constructor(text: string) {
    this.#trees = new YamlTrees(text);
    for (const { contents } of this.#trees.documents())
      if (contents) this.#roots.set(this.#trees.lineOf(contents), contents);
  }

  /** The line of the key, or of its nearest parent. For a scalar, also its text. */
  find(start: number, path: Path): { line: number; source?: string } {
    let node = this.#roots.get(start);
    let line = start;
    for (const step of path) {
      const [marker, value] = this.#entriesOf(node).get(step) ?? [];
      node = value;
      if (!isScalar(marker) && !isMap(marker)) return { line };
      line = this.#trees.lineOf(marker);
    }
    return { line, source: isScalar(node) ? node.source : undefined };
  }

  /** By key or index: the node that marks the entry's line, and its value. */
  #entriesOf(node: unknown): Entries {
    const known = this.#entries.get(node);
    if (known) return known;
    const entries: Entries = new Map();
    if (isSeq(node))
      node.items.forEach((item, index) => entries.set(index, [item, item]));
    for (const { key, value } of isMap(node) ? node.items : [])
      if (isScalar(key)) entries.set(String(key.value), [key, value]);
    this.#entries.set(node, entries);
    return entries;
  }
}

/** Collects the problems of one document. */
export class Report {
  readonly errors: KatalogProblem[] = [];
  readonly warnings: KatalogProblem[] = [];

  constructor(
    private readonly file: string,
    private readonly places: KeyLines,
    private readonly start: number,
  ) {}

  place(path: Path): Omit<KatalogProblem, 'message'> {
    const { line } = this.places.find(this.start, path);
    return { file: this.file, key: keyPath(path), line };
  }

  sourceAt(path: Path): string | undefined {
    return this.places.find(this.start, path).source;
  }

  error(path: Path, message: string): void {
    this.errors.push({ ...this.place(path), message });
  }

  warn(path: Path, message: string): void {
    this.warnings.push({ ...this.place(path), message });
  }
}

/** Visits a value and all that it holds. */
export function walk(
  value: unknown,
  path: Path,
  visit: (value: unknown, path: Path) => void,
): void {
  visit(value, path);
  if (typeof value !== 'object' || value === null) return;
  const entries = Array.isArray(value)
    ? value.entries()
    : Object.entries(value);
  for (const [key, item] of entries) walk(item, [...path, key], visit);
}
