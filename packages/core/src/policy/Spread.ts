import {
  POLICY_RESULTS,
  POLICY_SEVERITIES,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { SetMap } from '../collections';
import type { Entry } from './entries';
import type { Check } from './model';

/** How many findings the selectors of one namespace may make for the whole fleet to count. */
const MAX_SPREAD = 10_000;

const scopeOf = ({ feed, part }: Entry) =>
  `${feed.cluster}/${part.subject.namespace}`;

const textOf = (check: Check) => JSON.stringify(check);

/** Where two are as grave, the choice must not depend on their order. */
function isGraver(a: Check, b: Check): boolean {
  const order =
    POLICY_RESULTS.indexOf(a.result) - POLICY_RESULTS.indexOf(b.result) ||
    POLICY_SEVERITIES.indexOf(a.severity) -
      POLICY_SEVERITIES.indexOf(b.severity);
  if (order !== 0) return order < 0;
  return a.policy === b.policy ? textOf(a) < textOf(b) : a.policy < b.policy;
}

/**
 * A selector makes a finding of each result for each workload, so one small
 * report can make millions. Such entries are wide: they are counted once.
 */
export class Spread {
  readonly #byScope = new SetMap<Entry>();
  readonly #due = new Set<string>();
  readonly #wide = new Set<string>();
  readonly #gravest = new WeakMap<Entry, number>();

  /** To be called when an entry's results or homes have changed. */
  note(entry: Entry): void {
    if (!entry.part.subject.selector) return;
    const scope = scopeOf(entry);
    this.#byScope[entry.homes.length > 1 ? 'add' : 'delete'](scope, entry);
    this.#due.add(scope);
    this.#gravest.delete(entry);
  }

  /** Returns the entries that have become wide, or ceased to be. */
  settle(): Entry[] {
    const scopes = [...this.#due];
    this.#due.clear();
    return scopes.flatMap(scope => {
      const entries = [...this.#byScope.get(scope)];
      let findings = 0;
      for (const { homes, part } of entries)
        findings += homes.length * part.indexes.length;
      const isWide = findings > MAX_SPREAD;
      if (isWide === this.#wide.has(scope)) return [];
      this.#wide[isWide ? 'add' : 'delete'](scope);
      return entries;
    });
  }

  isWide(entry: Entry): boolean {
    return (
      entry.part.subject.selector !== undefined &&
      entry.homes.length > 1 &&
      this.#wide.has(scopeOf(entry))
    );
  }

  wideEntries(): Entry[] {
    return [...this.#wide].flatMap(scope => [...this.#byScope.get(scope)]);
  }

  /** The entries, with the wide ones cut to the one gravest result of them all. */
  abridge(entries: Entry[]): Entry[] {
    const checkOf = (it: Entry) => it.results.checks[this.#gravestOf(it)];
    const kept: Entry[] = [];
    let first: Entry | undefined;
    for (const entry of entries) {
      if (!this.isWide(entry)) kept.push(entry);
      else if (!first || isGraver(checkOf(entry), checkOf(first)))
        first = entry;
    }
    if (!first) return kept;
    const part = { ...first.part, indexes: [this.#gravestOf(first)] };
    return [...kept, { ...first, part }];
  }

  #gravestOf(entry: Entry): number {
    const { checks } = entry.results;
    const index =
      this.#gravest.get(entry) ??
      entry.part.indexes.reduce((a, b) =>
        isGraver(checks[b], checks[a]) ? b : a,
      );
    this.#gravest.set(entry, index);
    return index;
  }
}
