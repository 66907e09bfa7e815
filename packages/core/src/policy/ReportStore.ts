import {
  getOrCreate,
  SetMap,
  type GroupedMap,
  type NewMap,
} from '../collections';
import type { Entry, IndexedReport, ReportSource } from './entries';
import type { ResultSet } from './model';

/** An entry or, if its report is packed, that report's id. */
export type Handle = Entry | string;

export const handleOf = (entry: Entry): Handle =>
  entry.report.isPacked ? entry.report.id : entry;

/**
 * Holds the indexed reports. Engines write one for nearly every object, so a report
 * with a single subject is packed: it goes to a map from `newMap`, and each read gives a copy.
 */
export class ReportStore {
  readonly #sourceIds = new WeakMap<ReportSource, string>();
  #sourceCount = 0;
  /** By their ids: the sources of the packed reports. */
  readonly #sources = new Map<string, ReportSource>();
  readonly #held = new Map<string, IndexedReport>();
  readonly #packed: GroupedMap<Omit<Entry, 'report'>>;

  constructor(readonly newMap: NewMap) {
    this.#packed = newMap();
  }

  /** A report as it was last saved, or a new one without entries. */
  open(source: ReportSource, namespace: string, name: string): IndexedReport {
    const register = () => String(++this.#sourceCount);
    const sourceId = getOrCreate(this.#sourceIds, source, register);
    const id = [sourceId, namespace, name].join('/');
    return this.#held.get(id) ?? this.#unpack(id, source);
  }

  entryOf(handle: Handle): Entry {
    return typeof handle === 'string'
      ? this.#unpack(handle).entries[0]
      : handle;
  }

  #unpack(id: string, known?: ReportSource): IndexedReport {
    const [sourceId, namespace, name] = id.split('/');
    const source = known ?? this.#sources.get(sourceId)!;
    const entry = this.#packed.get(sourceId, id);
    const isPacked = entry !== undefined;
    const report: IndexedReport = {
      id,
      source,
      namespace,
      name,
      isPacked,
      entries: [],
    };
    if (entry) report.entries.push({ ...entry, report });
    return report;
  }

  save(report: IndexedReport): void {
    const { id, entries, isPacked } = report;
    if (isPacked || entries.length === 0) this.#held.delete(id);
    else this.#held.set(id, report);
    const { report: _, ...packed } = entries[0] ?? {};
    const [sourceId] = id.split('/');
    this.#packed.set(sourceId, id, isPacked ? packed : undefined);
    const [some] = isPacked ? [id] : this.#packed.keys(sourceId);
    if (some) this.#sources.set(sourceId, report.source);
    else this.#sources.delete(sourceId);
  }
}

/** A selector can have thousands of targets, which is too many to unpack for each. */
export const canBePacked = (results: ResultSet | undefined) =>
  results?.parts.length === 1 && !results.parts[0].subject.selector;

/** Sets of entries by key. */
export class EntrySets {
  readonly #held = new SetMap<Entry>();
  readonly #packed: GroupedMap<true>;

  constructor(private readonly reports: ReportStore) {
    this.#packed = reports.newMap();
  }

  add(key: string, entry: Entry): void {
    if (entry.report.isPacked) this.#packed.set(key, entry.report.id, true);
    else this.#held.add(key, entry);
  }

  delete(key: string, entry: Entry): void {
    if (entry.report.isPacked)
      this.#packed.set(key, entry.report.id, undefined);
    else this.#held.delete(key, entry);
  }

  keys(): Set<string> {
    return new Set([...this.#held.keys(), ...this.#packed.groups()]);
  }

  handles(key: string): Handle[] {
    return [...this.#held.values(key), ...this.#packed.keys(key)];
  }

  values(key: string): Entry[] {
    return this.handles(key).map(it => this.reports.entryOf(it));
  }
}
