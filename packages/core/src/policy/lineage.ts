import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import { identityOf, type KindSpec } from '../kubernetes';
import {
  controllerOf,
  type Controller,
  type Owned,
} from '../kubernetes/ownership';
import type { ReplicaSet } from '../kubernetes/replicaSets';
import { newestFirst } from '../rollouts/revisions';
import type { Subject } from './model';

/**
 * Pods and Jobs, of which only the owner is kept.
 *
 * @public
 */
export const ownedKinds: readonly KindSpec<Owned>[] = [
  { kind: 'Pod', group: '', plural: 'pods' },
  { kind: 'Job', group: 'batch', plural: 'jobs' },
].map(names => ({
  ...names,
  versions: ['v1'],
  namespaced: true,
  optional: false,
  metadataOnly: true,
  project: raw => ({
    ...identityOf(raw),
    createdAt: '',
    owner: controllerOf(raw),
  }),
}));

/**
 * What is known of the objects that results can be about.
 *
 * @public
 */
export interface Lineage {
  /** `owner` is left out where results should stop at the object. */
  find(
    object: ObjectRef,
  ): { uid: string; owner?: Controller; isRetired?: boolean } | undefined;
  /** Whether an object that is not found is known not to exist. */
  isKnownAbsent(object: ObjectRef): boolean;
  /** Nothing for a kind that is not watched. */
  groupOf(kind: string): string | undefined;
}

/** Where a subject's results belong. */
interface Trace {
  /** The top owner. Absent if the subject is not, or is no longer, what has its name. */
  home?: ObjectRef;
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
 *
 * @public
 */
export function isRetired(
  replicaSet: ReplicaSet,
  siblings: readonly ReplicaSet[],
  ownerWantsPods: boolean,
): boolean {
  return (
    replicaSet.desired === 0 &&
    (ownerWantsPods ||
      siblings.some(other => newestFirst(other, replicaSet) < 0))
  );
}

/** Engines outlive pods, and Pods may be forbidden. The name still tells the owner. */
function traceByName(object: ObjectRef, lineage: Lineage, depth: number) {
  const isAbsent = lineage.isKnownAbsent(object);
  // A ReplicaSet that is gone has been replaced.
  if (isAbsent && object.kind === 'ReplicaSet') return {};
  for (const [pattern, kinds] of NAMING.get(object.kind) ?? []) {
    const name = pattern.exec(object.name)?.[1];
    for (const kind of name ? kinds : []) {
      const owner = { ...object, kind, name: name! };
      if (!NAMING.has(kind) && !lineage.find(owner)) continue;
      const trace = climb(owner, undefined, lineage, depth + 1);
      if (trace.home || trace.isRetired) return trace;
    }
  }
  return isAbsent ? {} : { unread: object };
}

function climb(
  object: ObjectRef,
  uid: string | undefined,
  lineage: Lineage,
  depth: number,
): Trace {
  if (depth > MAX_DEPTH) return {};
  const found = lineage.find(object);
  if (!found) {
    return NAMING.has(object.kind)
      ? traceByName(object, lineage, depth)
      : { home: object };
  }
  if (uid && uid !== found.uid) return {};
  if (!found.owner) return { home: object };
  const { kind, name } = found.owner;
  // Whether a ReplicaSet is retired depends on its owner, so that is looked up too.
  const above = climb(
    { ...object, kind, name },
    found.owner.uid,
    lineage,
    depth + 1,
  );
  return found.isRetired ? { isRetired: true } : above;
}

export function traceSubject(
  cluster: string,
  { namespace, kind, name, group, uid }: Subject,
  lineage: Lineage,
): Trace {
  // Knative has a Service, and OpenKruise a StatefulSet.
  const isNamesake = group && group !== (lineage.groupOf(kind) ?? group);
  return isNamesake || !kind
    ? {}
    : climb({ cluster, namespace, kind, name }, uid, lineage, 0);
}
