import { SetMap } from '../collections';
import { readEntry, type Entry } from './entries';
import { gravestFirst } from './faults';
import type { Check } from './model';

/** How many findings the selectors of one namespace may make before they are too wide. */
const MAX_FINDINGS = 10_000;

interface Result {
  entry: Entry;
  position: number;
  check: Check;
}

const scopeOf = ({ report }: Entry) =>
  `${report.source.cluster}/${report.namespace}`;

const textOf = (check: Check) => JSON.stringify(check);

/** Between equally grave checks, the choice must not depend on their order. */
function isGraver(a: Check, b: Check): boolean {
  const order = gravestFirst(a, b);
  if (order !== 0) return order < 0;
  return a.policy === b.policy ? textOf(a) < textOf(b) : a.policy < b.policy;
}

function gravestOf(results: Result[]): Result | undefined {
  return results.reduce(
    (a, b) => (isGraver(b.check, a.check) ? b : a),
    results[0],
  );
}

/**
 * A selector makes a finding of each result for each workload, so one small
 * report can make millions. This finds such "wide" entries, to count them once.
 */
export class WideSelectors {
  readonly #byScope = new SetMap<Entry>();
  readonly #dirty = new Set<string>();
  readonly #wide = new Set<string>();
  readonly #gravest = new WeakMap<Entry, Result | undefined>();

  /** To be called when an entry's results or targets have changed. */
  update(entry: Entry): void {
    if (!entry.selected) return;
    const scope = scopeOf(entry);
    this.#byScope[entry.targets.length > 1 ? 'add' : 'delete'](scope, entry);
    this.#dirty.add(scope);
    this.#gravest.delete(entry);
  }

  /** Returns the entries that have become wide, or are no longer. */
  flush(): Entry[] {
    const scopes = [...this.#dirty];
    this.#dirty.clear();
    return scopes.flatMap(scope => {
      const entries = [...this.#byScope.values(scope)];
      let findings = 0;
      for (const { targets, selected } of entries)
        findings += targets.length * selected;
      const isWide = findings > MAX_FINDINGS;
      if (isWide === this.#wide.has(scope)) return [];
      this.#wide[isWide ? 'add' : 'delete'](scope);
      return entries;
    });
  }

  isWide(entry: Entry): boolean {
    return (
      entry.selected > 0 &&
      entry.targets.length > 1 &&
      this.#wide.has(scopeOf(entry))
    );
  }

  entries(): Entry[] {
    return [...this.#wide].flatMap(scope => [...this.#byScope.values(scope)]);
  }

  /** The gravest result of some wide entries. */
  gravestAmong(entries: Entry[]): Result | undefined {
    return gravestOf(entries.flatMap(entry => this.#gravestIn(entry) ?? []));
  }

  #gravestIn(entry: Entry): Result | undefined {
    if (!this.#gravest.has(entry)) {
      const read = readEntry(entry);
      const results = read?.indexes.map(position => ({
        entry,
        position,
        check: read.results.checks[position],
      }));
      this.#gravest.set(entry, gravestOf(results ?? []));
    }
    return this.#gravest.get(entry);
  }
}
