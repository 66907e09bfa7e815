import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import { SetMap } from '../collections';
import { objectKey, type Requirement } from '../kubernetes';
import { checksOf, findingsOf, refOf, type Entry, type Feed } from './entries';
import { traceSubject, type Lineage } from './lineage';
import type { Finding, ResultSet } from './model';
import { Spread } from './Spread';

/** @public */
export interface Surroundings extends Lineage {
  /** The workloads that a selector finds in a namespace or, given none, in a cluster. */
  select(
    cluster: string,
    namespace: string,
    selector: Requirement[],
  ): ObjectRef[];
  /** The workloads that a Service is in front of, or that a custom resource is of. */
  holdersOf(object: ObjectRef, uid: string | undefined): ObjectRef[];
}

type Filing = Pick<Entry, 'homes' | 'hasHolders' | 'asked' | 'unread'>;

/**
 * The results of one top owner changed or, without `home`, those of nothing that exists.
 *
 * @public
 */
export interface ResultChange {
  home?: ObjectRef;
  /** False if only their times did. */
  isNews: boolean;
}

const NO_HOME = '';
const SOURCES = 'sources';
const tiesKey = (cluster: string) => `ties ${cluster}`;
const homeKey = (home?: ObjectRef) => (home ? objectKey(home) : NO_HOME);
const scopeKey = (cluster: string, namespace: string) =>
  `${cluster}/${namespace}//`;
const isSame = (a: unknown, b: unknown) =>
  a === b || JSON.stringify(a) === JSON.stringify(b);

/**
 * Files results under the workloads that they are about. It remembers what each
 * filing depended on, so a change costs only the filings that it can alter.
 *
 * @public
 */
export class ResultIndex {
  readonly #reports = new Map<Feed, Map<string, Entry[]>>();
  readonly #byHome = new SetMap<Entry>();
  readonly #homes = new Map<string, ObjectRef | undefined>();
  readonly #byAsked = new SetMap<Entry>();
  readonly #unread = new SetMap<Entry>();
  readonly #spread = new Spread();
  readonly #dirty = new Set<Entry>();
  #changes = new Map<string, ResultChange>();
  #haveGapsChanged = false;

  constructor(private readonly surroundings: Surroundings) {}

  /** Replaces or, without `results`, removes what one report says. */
  set(
    feed: Feed,
    { namespace, name }: { namespace: string; name: string },
    results: ResultSet | undefined,
  ): void {
    const reports = this.#reports.get(feed) ?? new Map<string, Entry[]>();
    const id = `${namespace}/${name}`;
    const former = new Map(
      reports.get(id)?.map(it => [JSON.stringify(it.part.subject), it]),
    );
    const entries = results?.parts.map(part => {
      const key = JSON.stringify(part.subject);
      const entry = former.get(key);
      former.delete(key);
      return entry
        ? this.#rewrite(entry, { results, part })
        : this.#add({ feed, namespace, results, part, homes: [], asked: [] });
    });
    for (const entry of former.values()) {
      this.#dirty.delete(entry);
      this.#file(entry, { homes: [], asked: [] });
    }
    if (entries?.length) reports.set(id, entries);
    else reports.delete(id);
    if (reports.size > 0) this.#reports.set(feed, reports);
    else this.#reports.delete(feed);
  }

  /** An object came, went or changed. */
  touch(object: ObjectRef): void {
    this.#soil(objectKey(object));
  }

  /** Selectors may now find a workload, or no longer. */
  touchLabels({ cluster, namespace }: ObjectRef): void {
    this.#soil(scopeKey(cluster, namespace));
    this.#soil(scopeKey(cluster, ''));
  }

  /** Custom resources may now be of other workloads. */
  touchTies(cluster: string): void {
    this.#soil(tiesKey(cluster));
  }

  /** What can be read has changed. */
  touchSources(): void {
    this.#soil(SOURCES);
  }

  /** Brings the filing up to date, which the methods below rely on. */
  settle(): { changes: ResultChange[]; haveGapsChanged: boolean } {
    for (const entry of this.#dirty) this.#file(entry, this.#trace(entry));
    this.#dirty.clear();
    for (const { homes } of this.#spread.settle())
      for (const home of homes) this.#note(home, true);
    const changes = [...this.#changes.values()];
    const haveGapsChanged = this.#haveGapsChanged;
    this.#changes = new Map();
    this.#haveGapsChanged = false;
    return { changes, haveGapsChanged };
  }

  /** Of the results that selectors spread too widely, it gives only the gravest, unless `isWhole`. */
  findingsOf(
    home: ObjectRef,
    environment: string | undefined,
    isWhole = false,
  ): Finding[] {
    const entries = [...this.#byHome.get(objectKey(home))];
    return (isWhole ? entries : this.#spread.abridge(entries)).flatMap(entry =>
      findingsOf(entry, home, environment),
    );
  }

  /** How many of a workload's results selectors spread too widely. */
  countWide(home: ObjectRef): number {
    let count = 0;
    for (const entry of this.#byHome.get(objectKey(home)))
      if (this.#spread.isWide(entry)) count += entry.part.indexes.length;
    return count;
  }

  /**
   * The findings of no object, those of the top owners that `isLeft` picks and,
   * once for their Namespace, those that selectors spread too widely.
   */
  leftOver(
    isLeft: (key: string) => boolean,
    environmentOf: (object: ObjectRef) => string | undefined,
  ): { home?: ObjectRef; findings: Finding[] }[] {
    const isOnlyAt = (key: string, { homes, hasHolders }: Entry) =>
      !hasHolders ||
      (homeKey(homes[0]) === key && homes.every(it => isLeft(homeKey(it))));
    const wide = this.#spread.wideEntries().map(entry => {
      const place = refOf(entry.feed.cluster, entry.part.subject);
      const { cluster, namespace: name } = place;
      return {
        home: name
          ? { cluster, namespace: '', kind: 'Namespace', name }
          : undefined,
        findings: findingsOf(entry, undefined, environmentOf(place)),
      };
    });
    const left = [...this.#homes]
      .filter(([key, home]) => !home || isLeft(key))
      .map(([key, home]) => ({
        home,
        findings: this.#spread
          .abridge([...this.#byHome.get(key)])
          .filter(entry => isOnlyAt(key, entry))
          .flatMap(entry => {
            const place = home ?? refOf(entry.feed.cluster, entry.part.subject);
            return findingsOf(entry, home, environmentOf(place));
          }),
      }));
    return [...left, ...wide];
  }

  /** The kinds for want of which results in a namespace found no owner. */
  unreadKindsIn(cluster: string, namespace: string): string[] {
    const entries = [...this.#unread.get(scopeKey(cluster, namespace))];
    return [...new Set(entries.map(({ unread }) => unread!.kind))].sort();
  }

  #add(entry: Entry): Entry {
    this.#dirty.add(entry);
    return entry;
  }

  #rewrite(entry: Entry, next: Pick<Entry, 'results' | 'part'>): Entry {
    const [before, after] = [checksOf(entry), checksOf(next)];
    const isNews =
      before.length !== after.length ||
      before.some((check, index) => !isSame(check, after[index]));
    for (const home of entry.homes) this.#note(home, isNews);
    this.#spread.note(Object.assign(entry, next));
    return entry;
  }

  #soil(key: string): void {
    for (const entry of this.#byAsked.get(key)) this.#dirty.add(entry);
  }

  #note(home: ObjectRef | undefined, isNews: boolean): void {
    const key = homeKey(home);
    if (isNews || !this.#changes.has(key))
      this.#changes.set(key, { home, isNews });
  }

  #trace({ feed, part }: Entry): Filing {
    const { surroundings } = this;
    const { namespace, selector } = part.subject;
    if (selector) {
      const found = surroundings.select(feed.cluster, namespace, selector);
      return {
        homes: found.length > 0 ? found : [undefined],
        asked: [scopeKey(feed.cluster, namespace)],
      };
    }
    const asked = new Set<string>();
    const trace = traceSubject(feed.cluster, part.subject, {
      groupOf: kind => surroundings.groupOf(kind),
      find(object) {
        asked.add(objectKey(object));
        return surroundings.find(object);
      },
      isKnownAbsent(object) {
        asked.add(SOURCES);
        return surroundings.isKnownAbsent(object);
      },
    });
    const { home, unread } = trace;
    const isService = home?.kind === 'Service';
    let holders: ObjectRef[] = [];
    if (home && (isService || surroundings.groupOf(home.kind) === undefined)) {
      const { cluster } = feed;
      asked.add(isService ? scopeKey(cluster, namespace) : tiesKey(cluster));
      // A custom resource can also be the top owner of a Pod.
      const { kind, uid } = part.subject;
      holders = surroundings.holdersOf(
        home,
        kind === home.kind ? uid : undefined,
      );
    }
    return {
      homes: trace.isRetired ? [] : [home, ...holders],
      hasHolders: holders.length > 0,
      unread,
      asked: [...asked],
    };
  }

  #file(entry: Entry, next: Filing): void {
    const { homes, hasHolders, asked, unread } = next;
    const [before, after] = [entry.homes, homes].map(
      list => new Map(list.map(home => [homeKey(home), home])),
    );
    for (const [key, home] of before) {
      if (after.has(key)) continue;
      this.#byHome.delete(key, entry);
      if (this.#byHome.get(key).size === 0) this.#homes.delete(key);
      this.#note(home, true);
    }
    for (const [key, home] of after) {
      if (before.has(key)) continue;
      this.#byHome.add(key, entry);
      this.#homes.set(key, home);
      this.#note(home, true);
    }
    for (const key of entry.asked) this.#byAsked.delete(key, entry);
    for (const key of asked) this.#byAsked.add(key, entry);
    if (entry.unread?.kind !== unread?.kind) {
      this.#haveGapsChanged = true;
      const scope = scopeKey(entry.feed.cluster, entry.part.subject.namespace);
      this.#unread[unread ? 'add' : 'delete'](scope, entry);
    }
    // Whether it is wide, and so what its homes show, can turn on having two.
    if (entry.part.subject.selector && before.size > 1 !== after.size > 1)
      for (const home of homes) this.#note(home, true);
    Object.assign(entry, { homes, hasHolders, asked, unread });
    this.#spread.note(entry);
  }
}
