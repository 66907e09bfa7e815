import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  byNewestRevision,
  controllerOf,
  identityOf,
  kindNamed,
  type Controller,
  type KindSpec,
  type Owned,
  type ReplicaSet,
} from '../kubernetes';
import type { Subject } from './model';

/** Pods and Jobs, of which only the owner is kept. */
export const ownedKinds: readonly KindSpec<Owned>[] = [
  kindNamed('', 'Pod', 'v1'),
  kindNamed('batch', 'Job', 'v1'),
].map(spec => ({
  ...spec,
  metadataOnly: true,
  offHeap: true,
  project: raw => ({
    owner: controllerOf(raw),
    ...identityOf(raw),
    createdAt: '',
  }),
}));

/** What is known of the objects that results can be about. */
export interface OwnerLookup {
  /** `owner` is left out where results should stop at the object. */
  find(
    object: ObjectRef,
  ): { uid: string; owner?: Controller; isRetired?: boolean } | undefined;
  /** Whether an object that is not found is known not to exist. */
  isKnownAbsent(object: ObjectRef): boolean;
  /** The watched kinds of a name, with what refs say of each if that is more than the name. */
  kindsNamed(
    kind: string,
  ): { group: string; refKind?: Pick<ObjectRef, 'kind' | 'group'> }[];
}

interface TopOwner {
  /** Absent if the subject no longer exists, even if another object has its name. */
  owner?: ObjectRef;
  isRetired?: boolean;
  /** A Pod, ReplicaSet or Job on the way up that could not be read. */
  unread?: ObjectRef;
}

const MAX_DEPTH = 4;

/** How controllers name what they make, and which kinds do so. */
const NAMING = new Map<string, [RegExp, string[]][]>([
  [
    'Pod',
    [
      [/^(.+)-[a-z0-9]{5}$/, ['ReplicaSet', 'Job', 'DaemonSet']],
      [/^(.+)-\d+$/, ['StatefulSet']],
    ],
  ],
  ['Job', [[/^(.+)-\d{8,10}$/, ['CronJob']]]],
  ['ReplicaSet', [[/^(.+)-[a-z0-9]{6,10}$/, ['Deployment', 'Rollout']]]],
]);

/**
 * Whether a ReplicaSet describes an earlier template. The newest one of a
 * workload that is scaled to zero does not.
 */
export function isRetired(
  replicaSet: ReplicaSet,
  siblings: readonly ReplicaSet[],
  ownerWantsPods: boolean,
): boolean {
  return (
    replicaSet.desired === 0 &&
    (ownerWantsPods ||
      siblings.some(other => byNewestRevision(other, replicaSet) < 0))
  );
}

/** What refs say of Kubernetes' own kind of a name. `Job` alone may mean Volcano's. */
export function nativeRefKind(kind: string, lookup: OwnerLookup) {
  const native = lookup.kindsNamed(kind).find(it => !it.group.includes('.'));
  return native?.refKind ?? { kind };
}

/** Results outlive their pods, and Pods may be forbidden. A name still tells the owner. */
function climbByName(object: ObjectRef, lookup: OwnerLookup, depth: number) {
  const { cluster, namespace } = object;
  const isAbsent = lookup.isKnownAbsent(object);
  // A ReplicaSet that is gone has been replaced.
  if (isAbsent && object.kind === 'ReplicaSet') return {};
  for (const [pattern, kinds] of NAMING.get(object.kind) ?? []) {
    const name = pattern.exec(object.name)?.[1];
    if (!name) continue;
    for (const kind of kinds) {
      const owner = {
        cluster,
        namespace,
        ...nativeRefKind(kind, lookup),
        name,
      };
      if (!NAMING.has(kind) && !lookup.find(owner)) continue;
      const top = climb(owner, undefined, lookup, depth + 1);
      if (top.owner || top.isRetired) return top;
    }
  }
  return isAbsent ? {} : { unread: object };
}

/** Where a reference gives no group, its uid tells kinds of one name apart. */
function identify(
  object: ObjectRef,
  uid: string | undefined,
  lookup: OwnerLookup,
) {
  const kinds = uid ? lookup.kindsNamed(object.kind) : [];
  if (kinds.length < 2) return object;
  const refs = kinds.map(({ refKind }) => ({ ...object, ...refKind }));
  const found = refs.find(ref => lookup.find(ref)?.uid === uid);
  return found ?? { ...object, ...nativeRefKind(object.kind, lookup) };
}

function climb(
  object: ObjectRef,
  uid: string | undefined,
  lookup: OwnerLookup,
  depth: number,
): TopOwner {
  if (depth > MAX_DEPTH) return {};
  const found = lookup.find(object);
  if (!found) {
    return NAMING.has(object.kind) &&
      object.group === nativeRefKind(object.kind, lookup).group
      ? climbByName(object, lookup, depth)
      : { owner: object };
  }
  if (uid && uid !== found.uid) return {};
  if (!found.owner) return { owner: object };
  const { cluster, namespace } = object;
  const { kind, name, uid: ownerUid } = found.owner;
  const owner = identify({ cluster, namespace, kind, name }, ownerUid, lookup);
  // Whether a ReplicaSet is retired depends on its owner, so that is looked up too.
  const top = climb(owner, ownerUid, lookup, depth + 1);
  return found.isRetired ? { isRetired: true } : top;
}

/** Follows owner references from a subject to the object on which its results are shown. */
export function topOwnerOf(
  cluster: string,
  { namespace, kind, name, group, uid }: Subject,
  lookup: OwnerLookup,
): TopOwner {
  if (!kind) return {};
  const object = { cluster, namespace, kind, name };
  const kinds = lookup.kindsNamed(kind);
  if (!group || kinds.length === 0)
    return climb(identify(object, uid, lookup), uid, lookup, 0);
  // Knative has a Service, and OpenKruise a StatefulSet, which may not be watched.
  const own = kinds.find(it => it.group === group);
  return own ? climb({ ...object, ...own.refKind }, uid, lookup, 0) : {};
}
