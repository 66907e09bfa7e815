import type { ClusterObject, ObjectReader } from '../../extensions/providerApi';
import { findDeliverer, type Found } from './findDeliverer';
import type { Hub } from './hubs';
import { FLUX_NAMESPACE, SOURCE_KINDS } from './kinds';
import { isSameObject } from './mentions';
import type { Deliverer, Reference, Source } from './model';
import { fetchOf } from './revisions';

/** A source that an object refers to. It is in that object's cluster. */
export interface SourceLink {
  ref: Reference;
  /** Absent if it is not found. */
  source?: Source;
}

/** An object that applies others, with its sources. */
export interface Stage extends Found {
  sources: SourceLink[];
}

type Reader = Pick<ObjectReader, 'get'>;

export const MAX_PARENTS = 10;

/** Nobody can guess a commit or a digest, so having one shows that the source was read. */
function hasFetchedFrom(deliverer: Deliverer, source?: Source): boolean {
  const fetched =
    deliverer.kind === 'Kustomization'
      ? [deliverer.lastAttemptedRevision, deliverer.lastAppliedRevision]
      : deliverer.releases.map(it => it.ociDigest);
  return fetched.some(it => fetchOf(source, it));
}

/** The controller makes a release's HelmChart, beside the source, only if it may use that source. */
function isChartOf({ namespace, name, sourceRef }: Deliverer, chart?: Source) {
  if (!chart?.sourceRef || !sourceRef) return false;
  return (
    isSameObject(chart.sourceRef, sourceRef) &&
    chart.name === `${namespace}-${name}` &&
    // Old controllers set no labels.
    [undefined, `${namespace}/${name}`].includes(chart.madeFor)
  );
}

/**
 * What an object fetches from, nearest first: a HelmChart comes before its repository.
 * A source in another namespace is left out unless the controller is known to allow its use.
 */
export function sourcesOf(
  { cluster, object }: ClusterObject<Deliverer>,
  objects: Reader,
): SourceLink[] {
  const { sourceRef, state } = object;
  if (!sourceRef || state.reason === 'AccessDenied') return [];
  const link = (ref: Reference): SourceLink => {
    const kind = SOURCE_KINDS.get(ref.kind);
    return { ref, source: kind && objects.get(kind, { ...ref, cluster }) };
  };
  const named = link(sourceRef);
  const generated = object.kind === 'HelmRelease' && object.helmChart;
  const chart =
    generated && generated.namespace === sourceRef.namespace
      ? link(generated)
      : undefined;
  const isAllowed =
    sourceRef.namespace === object.namespace ||
    // A tenant may be able to write its object's status, so that opens no other team's source.
    (sourceRef.namespace === FLUX_NAMESPACE && object.isSourceAllowed) ||
    isChartOf(object, chart?.source) ||
    hasFetchedFrom(object, named.source);
  if (!isAllowed) return [];
  const behind = named.source?.sourceRef;
  return [chart ?? [], named, behind ? link(behind) : []].flat();
}

/** The delivering object, the one that applied it, and so on, each once. */
export function stagesFrom(
  first: Found,
  objects: Reader,
  hubs: Hub[],
): Stage[] {
  const stages: Stage[] = [];
  // A bootstrapped Flux applies its own Kustomization.
  const isNew = ({ cluster, kind, object: { namespace, name } }: Found) =>
    !stages.some(
      it =>
        it.cluster === cluster &&
        it.kind === kind &&
        it.object.namespace === namespace &&
        it.object.name === name,
    );
  let found: Found | undefined = first;
  while (found && isNew(found) && stages.length <= MAX_PARENTS) {
    stages.push({ ...found, sources: sourcesOf(found, objects) });
    const { cluster, kind, object }: Found = found;
    const child = { ...object, cluster, group: kind.group };
    found = findDeliverer(child, objects, hubs);
  }
  return stages;
}
