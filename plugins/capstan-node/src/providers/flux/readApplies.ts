// Flux merges the runs that had the same manifests and outcome into one entry of a
// Kustomization's history, with the revision and duration of the last. Only the first
// can have changed a workload, so what was seen of that one is kept.
import {
  findCondition,
  listAt,
  stringAt,
  numberAt,
} from '../../extensions/providerApi';
import type { AppliedRevision, Apply, Kustomization } from './model';
import { revisionAt } from './revisions';
import { isSuspended } from './state';

const MAX_ENTRIES = 10;
const UNIT_MS = { h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
/** The steps of a run in which, or after which, it writes. */
const WRITING =
  /^(?:Detecting drift|Running health checks) for revision (\S{1,500}) with /;

export const millisecondsAt = (root: unknown, ...path: string[]) =>
  Date.parse(stringAt(root, ...path) ?? '') || undefined;

/** Reads one of Go's durations, such as `1m2.5s`. Less than a millisecond is 0. */
export function durationMs(text = ''): number {
  const parts = text.slice(0, 100).matchAll(/(\d+(?:\.\d+)?)(ms|h|m|s)/g);
  return [...parts].reduce(
    (sum, [, amount, unit]) =>
      sum + Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS],
    0,
  );
}

/** Oldest first. */
function entriesOf(raw: unknown) {
  const entries = listAt(raw, 'status', 'history').slice(0, MAX_ENTRIES);
  return entries.toReversed().flatMap(it => {
    const revision = revisionAt(it, 'metadata', 'revision');
    const firstAt = millisecondsAt(it, 'firstReconciled');
    const lastAt = millisecondsAt(it, 'lastReconciled');
    if (!revision || !firstAt || !lastAt) return [];
    const originRevision = revisionAt(it, 'metadata', 'originRevision');
    return {
      digest: revisionAt(it, 'digest') ?? '',
      outcome: revisionAt(it, 'lastReconciledStatus') ?? '',
      latest: { revision, originRevision } satisfies AppliedRevision,
      firstAt,
      lastAt,
      lastMs: durationMs(stringAt(it, 'lastReconciledDuration')),
      isSingle: numberAt(it, 'totalReconciliations') === 1,
    };
  });
}

/** The runs that brought other manifests, or had another outcome, than the one before. Oldest first. */
export function appliesOf(raw: unknown, held?: Kustomization): Apply[] {
  const entries = entriesOf(raw);
  return entries.map((entry, index): Apply => {
    const { digest, outcome, latest, firstAt, lastAt } = entry;
    const beforeAt = entries[index - 1]?.lastAt ?? 0;
    const seen = held?.applies.find(
      it =>
        it.digest === digest &&
        it.outcome === outcome &&
        it.finishedAt >= Math.max(firstAt, beforeAt),
    );
    if (seen) return { ...seen, latest };
    const isReturn = beforeAt > firstAt;
    if (!entry.isSingle && !isReturn)
      return { digest, outcome, latest, finishedAt: firstAt };
    // The end is cut to a whole second, as the times of writes are.
    const startedAt = Math.floor((lastAt - entry.lastMs) / 1000) * 1000;
    return {
      digest,
      outcome,
      latest,
      finishedAt: lastAt,
      run: { ...latest, startedAt: Math.max(startedAt, beforeAt) },
      isReturn: isReturn || undefined,
    };
  });
}

/** The run that is applying a new revision now. */
export function applyUnderWayOf(raw: unknown): Kustomization['applying'] {
  const progress = findCondition(raw, 'Reconciling', 'True');
  const revision = WRITING.exec(stringAt(progress, 'message') ?? '')?.[1];
  const ready = findCondition(raw, 'Ready', 'Unknown');
  const startedAt = millisecondsAt(ready, 'lastTransitionTime');
  if (!revision || !startedAt || isSuspended(raw)) return undefined;
  const last =
    entriesOf(raw).at(-1)?.latest.revision ??
    revisionAt(raw, 'status', 'lastAppliedRevision');
  return revision === last ? undefined : { revision, startedAt };
}
