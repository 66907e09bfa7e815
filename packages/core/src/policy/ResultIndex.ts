import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import { newHeapMap, type NewMap } from '../collections';
import { namespaceRefOf, objectKey } from '../kubernetes';
import {
  attach,
  linksKey,
  NO_TARGET,
  NONE,
  scopeKey,
  SOURCES_KEY,
  type ObjectLookup,
} from './attach';
import {
  findingsOf,
  readEntry,
  type Attachment,
  type Entry,
  type IndexedReport,
  type ReportSource,
} from './entries';
import type { Finding, ResultSet } from './model';
import {
  canBePacked,
  EntrySets,
  handleOf,
  ReportStore,
  type Handle,
} from './ReportStore';
import { WideSelectors } from './WideSelectors';

/** The keys of the objects whose results changed. `''` stands for results of no object. */
export interface ResultChanges {
  changed: string[];
  /** Those of which more than the times changed. */
  news: string[];
  haveGapsChanged: boolean;
}

type EnvironmentOf = (object: ObjectRef) => string | undefined;

const DETACHED: Attachment = {
  targets: NONE,
  dependencies: NONE,
  hasRelated: false,
  unread: undefined,
};

const checksOf = ({ checks, parts }: ResultSet, part: number) =>
  JSON.stringify(parts[part].indexes.map(position => checks[position]));

/** The reverse of `objectKey`. */
function refOf(cluster: string, key: string): ObjectRef {
  const [namespace, type, ...name] = key.slice(cluster.length + 1).split('/');
  const [kind, ...group] = type.split('.');
  const ref = { cluster, namespace, kind, name: name.join('/') };
  return group.length > 0 ? { ...ref, group: group.join('.') } : ref;
}

/**
 * Indexes results by the workloads that they are about. It holds only keys, and
 * reads the results from their sources when asked. Each entry records what was
 * looked up for it, so a change costs only the entries that it can alter.
 */
export class ResultIndex {
  readonly #reports: ReportStore;
  readonly #byTarget: EntrySets;
  readonly #byDependency: EntrySets;
  /** By namespace: the entries with an owner that could not be read. */
  readonly #unread: EntrySets;
  readonly #wide = new WideSelectors();
  readonly #dirty = new Set<Handle>();
  /** The keys of the objects and other dependencies that have changed since the last flush. */
  readonly #touched = new Set<string>();
  /** By target: whether more than times changed. */
  readonly #changes = new Map<string, boolean>();
  #haveGapsChanged = false;

  constructor(
    private readonly lookup: ObjectLookup,
    newMap: NewMap = newHeapMap,
  ) {
    this.#reports = new ReportStore(newMap);
    this.#byTarget = new EntrySets(this.#reports);
    this.#byDependency = new EntrySets(this.#reports);
    this.#unread = new EntrySets(this.#reports);
  }

  /** A report came (no `before`), changed or went (no `after`). */
  set(
    source: ReportSource,
    { namespace, name }: { namespace: string; name: string },
    before: ResultSet | undefined,
    after: ResultSet | undefined,
  ): void {
    const report = this.#reports.open(source, namespace, name);
    const isPacked = canBePacked(after);
    const former = new Map(
      before?.parts.map((it, part) => [
        JSON.stringify(it.subject),
        report.entries[part],
      ]),
    );
    const parts = after?.parts ?? [];
    const matches = parts.map(({ subject }) =>
      isPacked === report.isPacked
        ? former.get(JSON.stringify(subject))
        : undefined,
    );
    const matched = new Set(matches);
    for (const entry of report.entries.filter(it => !matched.has(it))) {
      this.#dirty.delete(handleOf(entry));
      this.#move(entry, DETACHED);
    }
    report.isPacked = isPacked;
    report.decoded = undefined;
    report.entries = parts.map(({ subject, indexes }, part) => {
      const selected = subject.selector ? indexes.length : 0;
      const entry = matches[part];
      if (!entry) return this.#add(report, part, selected);
      const isNews = checksOf(before!, entry.part) !== checksOf(after!, part);
      this.#noteChange(entry.targets, isNews);
      this.#wide.update(Object.assign(entry, { part, selected }));
      return entry;
    });
    this.#reports.save(report);
  }

  /** An object came, went or changed. */
  touch(object: ObjectRef): void {
    this.#touched.add(objectKey(object));
  }

  /** A workload's labels changed, so selectors may now find it, or no longer. */
  touchLabels({ cluster, namespace }: ObjectRef): void {
    this.#touched.add(scopeKey(cluster, namespace));
    this.#touched.add(scopeKey(cluster, ''));
  }

  /** A cluster's custom resources may now be linked to other workloads. */
  touchLinks(cluster: string): void {
    this.#touched.add(linksKey(cluster));
  }

  /** The state of a source changed. */
  touchSources(): void {
    this.#touched.add(SOURCES_KEY);
  }

  /** Brings the index up to date. The methods below rely on that. */
  flush(): ResultChanges {
    for (const key of this.#touched) {
      for (const it of this.#byDependency.handles(key)) this.#dirty.add(it);
      // A selector depends only on labels.
      for (const it of this.#byTarget.handles(key))
        if (typeof it === 'string' || !it.selected) this.#dirty.add(it);
    }
    this.#touched.clear();
    for (const handle of this.#dirty) {
      const entry = this.#reports.entryOf(handle);
      const { cluster } = entry.report.source;
      const subject = readEntry(entry)?.subject;
      if (subject) this.#move(entry, attach(cluster, subject, this.lookup));
      if (entry.report.isPacked) this.#reports.save(entry.report);
    }
    this.#dirty.clear();
    for (const { targets } of this.#wide.flush()) this.#noteChange(targets);
    const changed = [...this.#changes.keys()];
    const news = changed.filter(key => this.#changes.get(key));
    const haveGapsChanged = this.#haveGapsChanged;
    this.#changes.clear();
    this.#haveGapsChanged = false;
    return { changed, news, haveGapsChanged };
  }

  /** Of the results of wide selectors, it gives only the gravest, unless `isWhole`. */
  findingsOf(
    target: ObjectRef,
    environment: string | undefined,
    isWhole = false,
  ): Finding[] {
    const entries = this.#byTarget.values(objectKey(target));
    return isWhole
      ? entries.flatMap(entry => findingsOf(entry, target, () => environment))
      : this.#abridged(entries, target, () => environment);
  }

  /** How many of a workload's results come from wide selectors. */
  countWide(target: ObjectRef): number {
    let count = 0;
    for (const entry of this.#byTarget.values(objectKey(target)))
      if (this.#wide.isWide(entry)) count += entry.selected;
    return count;
  }

  /**
   * The findings of no object, those of the targets that `isUnattached` picks
   * and, once for their Namespace, those of wide selectors.
   */
  unattached(
    isUnattached: (key: string) => boolean,
    environmentOf: EnvironmentOf,
  ): { target?: ObjectRef; findings: Finding[] }[] {
    const own = [...this.#byTarget.keys()]
      .filter(key => key === NO_TARGET || isUnattached(key))
      .map(key => {
        const all = this.#byTarget.values(key);
        const { cluster } = all[0].report.source;
        const target = key === NO_TARGET ? undefined : refOf(cluster, key);
        // A Service's results are listed once, and only if none of its workloads shows them.
        const entries = all.filter(
          ({ targets, hasRelated }) =>
            !hasRelated || (targets[0] === key && targets.every(isUnattached)),
        );
        const findings = this.#abridged(entries, target, environmentOf);
        return { target, findings };
      });
    const wide = this.#wide.entries().map(entry => {
      const { source, namespace } = entry.report;
      const place = { cluster: source.cluster, namespace, kind: '', name: '' };
      return {
        target: namespace ? namespaceRefOf(place) : undefined,
        findings: findingsOf(entry, undefined, environmentOf),
      };
    });
    return [...own, ...wide];
  }

  /** The kinds that could not be read to find the owners of a namespace's results. */
  unreadKindsIn(cluster: string, namespace: string): string[] {
    const entries = this.#unread.values(scopeKey(cluster, namespace));
    return [...new Set(entries.map(({ unread }) => unread!.kind))].sort();
  }

  #abridged(
    entries: Entry[],
    target: ObjectRef | undefined,
    environmentOf: EnvironmentOf,
  ): Finding[] {
    const isWide = (entry: Entry) => this.#wide.isWide(entry);
    const findings = entries.flatMap(entry =>
      isWide(entry) ? [] : findingsOf(entry, target, environmentOf),
    );
    const gravest = this.#wide.gravestAmong(entries.filter(isWide));
    if (!gravest) return findings;
    const { entry, position } = gravest;
    return findings.concat(findingsOf(entry, target, environmentOf, position));
  }

  #add(report: IndexedReport, part: number, selected: number): Entry {
    const entry = { report, part, selected, ...DETACHED };
    this.#dirty.add(handleOf(entry));
    return entry;
  }

  #noteChange(targets: Iterable<string>, isNews = true): void {
    for (const key of targets)
      if (isNews || !this.#changes.has(key)) this.#changes.set(key, isNews);
  }

  #move(entry: Entry, next: Attachment): void {
    const [before, after] = [new Set(entry.targets), new Set(next.targets)];
    const gone = [...before].filter(key => !after.has(key));
    const added = [...after].filter(key => !before.has(key));
    for (const key of gone) this.#byTarget.delete(key, entry);
    for (const key of added) this.#byTarget.add(key, entry);
    this.#noteChange([...gone, ...added]);
    for (const key of entry.dependencies) this.#byDependency.delete(key, entry);
    for (const key of next.dependencies) this.#byDependency.add(key, entry);
    if (entry.unread?.kind !== next.unread?.kind) {
      this.#haveGapsChanged = true;
      const { cluster, namespace } = (next.unread ?? entry.unread)!;
      const scope = scopeKey(cluster, namespace);
      this.#unread[next.unread ? 'add' : 'delete'](scope, entry);
    }
    // Only a selector with several targets can be wide, which changes what they show.
    if (entry.selected && before.size > 1 !== after.size > 1)
      this.#noteChange(after);
    this.#wide.update(Object.assign(entry, next));
  }
}
