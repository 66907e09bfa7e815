import type { DeliveryProvider } from '../../extensions/providerApi';
import { fluxActions } from './actions';
import { stagesFrom } from './chain';
import { describeDelivery } from './describe';
import {
  findThroughOwners,
  findUnsettledRelease,
  marksOf,
} from './findDeliverer';
import { folderFailures } from './folderFailures';
import { followers } from './followers';
import type { Hub } from './hubs';
import { inherit, markOf } from './inherit';
import { DELIVERER_KINDS, FLUX_KINDS } from './kinds';
import { locateSources } from './locateSources';
import type { Deliverer } from './model';
import { prunings } from './prunings';
import { syncsOf } from './syncs';

/** Finds the Kustomization or HelmRelease that applied a workload, in its cluster or in a hub. */
export function fluxProvider({
  hubs,
}: {
  hubs: Hub[];
}): DeliveryProvider<Deliverer> {
  return {
    id: 'flux',
    title: 'Flux',
    kinds: FLUX_KINDS,
    actions: fluxActions(hubs),

    inheritsFrom: Object.values(DELIVERER_KINDS),
    inherit: (workload, objects) => inherit(workload, objects, hubs),
    markOf,
    syncs: (object, _workload, { cluster, objects }) =>
      syncsOf({ cluster, object }, objects, hubs),
    failures: folderFailures,
    prunings,
    sources: {
      locate: (object, context) => locateSources(object, context, hubs),
      followers,
    },

    read(workload, objects) {
      const found =
        findThroughOwners(workload, objects, hubs) ??
        findUnsettledRelease(workload, objects, hubs);
      if (found) {
        const { kind, cluster, object, isListed } = found;
        const stages = stagesFrom(found, objects, hubs);
        const described = describeDelivery(workload, stages, objects);
        return { kind, cluster, object, isTentative: !isListed, ...described };
      }
      const [mark] = marksOf(workload);
      if (!mark) return undefined;
      // It must read the same whether or not another team has such an object.
      return {
        unmatched: `No ${mark.kind.kind} named ${mark.namespace}/${mark.name} is known to deploy this workload. If Flux deploys to ${workload.cluster} from another cluster, pair them in capstan.rollouts.flux.hubs. If Capstan is limited to namespaces, they must include ${mark.namespace}.`,
      };
    },
  };
}
