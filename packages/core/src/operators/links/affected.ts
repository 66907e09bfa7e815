import type {
  AffectedComponent,
  Health,
  OperatorUpgrade,
  UnattachedInstances,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { sortedSet } from '../../collections';
import { compareText } from '../../kubernetes';
import { WORST_FIRST } from '../health/verdict';

export interface CountedInstance {
  crd: string;
  cluster: string;
  namespace: string;
  notReady: boolean;
  /** Set for an instance of a definition. */
  health?: Health;
  /** The operator ids of the packages that it relies on. */
  packages?: string[];
}

export interface CrdUser {
  entityRef: string;
  owner?: string;
  instances: CountedInstance[];
  /** The CRDs that the catalog remembers it using, in clusters that may be unread. */
  recordedCrds: string[];
}

/** All instances and the components that they belong to, for one caller. */
export interface InstanceUsage {
  instances: CountedInstance[];
  /** The instances that belong to a component, even a hidden one. */
  attached: Set<CountedInstance>;
  users: CrdUser[];
  hiddenUsers: CrdUser[];
  /** Whether the caller may know the namespaces of what has no component. */
  namesNamespaces: boolean;
}

const countNotReady = (instances: CountedInstance[]) =>
  instances.filter(it => it.notReady).length;

const troubleFirst = (a: { notReady: number }, b: { notReady: number }) =>
  Math.sign(b.notReady) - Math.sign(a.notReady);

function byPlace(
  instances: CountedInstance[],
  namesNamespaces: boolean,
): UnattachedInstances[] {
  const places = Map.groupBy(
    instances,
    it => `${it.cluster} ${namesNamespaces ? it.namespace : ''}`,
  );
  return [...places]
    .sort(([a], [b]) => compareText(a, b))
    .map(([, same]) => ({
      cluster: same[0].cluster,
      namespace: namesNamespaces ? same[0].namespace : undefined,
      instances: same.length,
      notReady: countNotReady(same),
    }))
    .sort(troubleFirst);
}

/**
 * Who has instances of an operator's CRDs.
 *
 * @param offered - The names of its CRDs, by cluster.
 * @param id - Its id, if the instances that rely on it as a package count too.
 */
export function affectedBy(
  offered: Map<string, Set<string>>,
  counted: InstanceUsage,
  id?: string,
): Pick<OperatorUpgrade, 'components' | 'hiddenComponents' | 'unattached'> & {
  notReadyIn(cluster: string): number;
} {
  const isOffered = (it: CountedInstance) =>
    offered.get(it.cluster)?.has(it.crd);
  const isAffected = (it: CountedInstance) =>
    isOffered(it) || (id !== undefined && it.packages?.includes(id));
  const describe = (user: CrdUser): AffectedComponent | [] => {
    const own = user.instances.filter(isAffected);
    const unseen = user.recordedCrds.filter(
      crd =>
        !user.instances.some(it => it.crd === crd) &&
        [...offered.values()].some(crds => crds.has(crd)),
    );
    if (own.length + unseen.length === 0) return [];
    return {
      entityRef: user.entityRef,
      owner: user.owner,
      crds: sortedSet([...own.map(it => it.crd), ...unseen]),
      clusters: sortedSet(own.map(it => it.cluster)),
      notReady: countNotReady(own),
      health: WORST_FIRST.find(health => own.some(it => it.health === health)),
    };
  };
  const all = counted.instances.filter(isAffected);
  return {
    components: counted.users.flatMap(describe).sort(troubleFirst),
    hiddenComponents: counted.hiddenUsers.flatMap(describe).length,
    unattached: byPlace(
      all.filter(it => !counted.attached.has(it)),
      counted.namesNamespaces,
    ),
    // An instance that only relies on a package may fail for any other reason.
    notReadyIn: cluster =>
      countNotReady(all.filter(it => it.cluster === cluster && isOffered(it))),
  };
}
