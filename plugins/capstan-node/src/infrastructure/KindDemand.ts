import { byKeys, getOrCreate, qualifiedKind } from '@capstan-gitops/core';
import type { GroupKind } from '../extensions/compositionProviders';

/** Each kind costs a connection, and tenants can name any. */
export const MAX_KINDS = 300;
const MAX_KINDS_OF_NAMESPACE = 100;

type Counts = Map<string, { kind: GroupKind; count: number }>;

/** Returns whether the kind came or went. */
function count(counts: Counts, kind: GroupKind, step: 1 | -1): boolean {
  const key = qualifiedKind(kind);
  const entry = getOrCreate(counts, key, () => ({ kind, count: 0 }));
  entry.count += step;
  if (entry.count <= 0) counts.delete(key);
  return entry.count === Math.max(step, 0);
}

/** Which kinds of part the instances of each namespace refer to. */
export class KindDemand {
  readonly #all: Counts = new Map();
  readonly #byNamespace = new Map<string, Counts>();

  /** Returns whether the namespace's kinds have changed. */
  count(namespace: string, kinds: GroupKind[], step: 1 | -1): boolean {
    const own = getOrCreate(
      this.#byNamespace,
      namespace,
      (): Counts => new Map(),
    );
    for (const kind of kinds) count(this.#all, kind, step);
    const changes = kinds.filter(kind => count(own, kind, step));
    if (own.size === 0) this.#byNamespace.delete(namespace);
    return changes.length > 0;
  }

  has(kind: GroupKind): boolean {
    return this.#all.has(qualifiedKind(kind));
  }

  kinds(): GroupKind[] {
    return Array.from(this.#all.values(), it => it.kind);
  }

  /**
   * The qualified kinds that fit the limit. Namespaces take turns, so that none can use it
   * up for the others, and each keeps what is watched already.
   */
  admit(
    candidates: ReadonlySet<string>,
    watched: Pick<ReadonlySet<string>, 'has'>,
  ): Set<string> {
    const turns = [...this.#byNamespace].flatMap(([namespace, counts]) =>
      [...counts.keys()]
        .filter(key => candidates.has(key))
        .sort(byKeys(key => [!watched.has(key), key]))
        .slice(0, namespace ? MAX_KINDS_OF_NAMESPACE : MAX_KINDS)
        .map((key, turn) => ({ key, turn })),
    );
    turns.sort(byKeys(({ key, turn }) => [turn, !watched.has(key), key]));
    return new Set([...new Set(turns.map(it => it.key))].slice(0, MAX_KINDS));
  }
}
