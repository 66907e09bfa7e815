import { hash } from 'node:crypto';
import type { ProviderActions } from '../../extensions/providerApi';
import type { Hub } from './hubs';
import { DELIVERER_KINDS, SOURCE_KINDS } from './kinds';
import type { Deliverer } from './model';
import { FLUX_ACTIONS, offersOn, type FluxAction } from './offers';
import { reachOf } from './reach';
import { needsReset, reconcile } from './reconcile';

/** Flux writes the status at every interval. This changes with the spec, the reach and each request. */
function versionOf(object: Deliverer): string {
  const { uid, generation, isSuspended, inventory, requestedAt } = object;
  const basis = [uid, generation, isSuspended, inventory, requestedAt];
  const text = JSON.stringify([...basis, needsReset(object)]);
  return hash('sha256', text).slice(0, 24);
}

/** Reconciles, suspends and resumes Kustomizations and HelmReleases. */
export function fluxActions(
  hubs: Hub[],
): ProviderActions<Deliverer, FluxAction> {
  const patched = [
    ...Object.values(DELIVERER_KINDS),
    ...[...SOURCE_KINDS.values()].filter(it => it.kind !== 'ExternalArtifact'),
  ];
  return {
    names: FLUX_ACTIONS,
    rules: patched.map(({ group, plural }) => ({
      apiGroups: [group],
      resources: [plural],
      verbs: ['get', 'patch'],
    })),
    roleFile: 'deploy/opt-in/flux-actions.yaml',
    versionOf,
    available: target => offersOn(target, hubs),
    affected: target => reachOf(target, target.objects, hubs),

    async run(call) {
      if (call.action === 'reconcile') return versionOf(await reconcile(call));
      // Resuming removes the field, which leaves the object as Git has it.
      const suspend = call.action === 'suspend' ? true : null;
      return call.patch({ spec: { suspend } });
    },
  };
}
