import type { DeliverySync, SyncHistory } from '../../extensions/providerApi';
import type { SourceLink } from './chain';
import { kustomizationSources } from './deployedSources';
import type { AppliedRevision, Apply, Kustomization, Source } from './model';
import { isSameRevision } from './revisions';

/** The other outcomes come after everything was applied. */
const isWhole = ({ outcome }: Apply) => outcome !== 'ReconciliationFailed';

/** A first run that nobody saw had the latest revision too, if that was fetched before it ended. */
function inferredRun(apply: Apply, before: Apply | undefined, source: Source) {
  const { revision, fetchedAt = Infinity } = source.artifact ?? {};
  const isKnown =
    isSameRevision(revision, apply.latest.revision) &&
    fetchedAt < apply.finishedAt;
  const startedAt = Math.max(fetchedAt, before?.finishedAt ?? 0);
  return isKnown ? { ...apply.latest, startedAt } : undefined;
}

/** The runs of a Kustomization whose revision and time are known. */
export function kustomizationSyncs(
  object: Kustomization,
  links: SourceLink[],
): SyncHistory {
  const managers = ['kustomize-controller'];
  const source = links[0]?.source;
  // A change is stored for good, so it waits for the repository's name.
  if (!source) return { managers, syncs: [], completeSince: Infinity };
  const sourcesAt = (applied: AppliedRevision) =>
    kustomizationSources(object, links, applied);
  const { applies, applying } = object;
  const syncs: DeliverySync[] = [];
  let completeSince = Infinity;
  for (const [index, apply] of applies.entries()) {
    const { finishedAt, latest } = apply;
    const before: Apply | undefined = applies[index - 1];
    const run = apply.run ?? inferredRun(apply, before, source);
    const ended = { finishedAt, isWhole: isWhole(apply) };
    if (run)
      syncs.push({
        ...ended,
        startedAt: run.startedAt,
        sources: sourcesAt(run),
        leftAlone: before?.digest === apply.digest && isWhole(before),
      });
    // Later commits that render the same changed nothing, but the next change lies after them.
    if (run?.revision !== latest.revision) {
      const sources = sourcesAt(latest);
      syncs.push({ ...ended, startedAt: finishedAt, sources, leftAlone: true });
    }
    if (!run || apply.isReturn) completeSince = finishedAt;
    else if (!before) completeSince = run.startedAt;
  }
  if (applying) {
    const { startedAt } = applying;
    syncs.push({ startedAt, sources: sourcesAt(applying), isWhole: false });
  }
  return { managers, syncs, completeSince };
}
