import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  ActionCall,
  DeliveringObject,
  MirrorService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { stringAt, type KindSpec } from '@capstan-gitops/core';
import { ActionClient } from '../../../utils/ActionClient';
import type { ActionSubject } from '../status/ProviderHost';
import { KindClient } from './KindClient';

type Call = ActionCall<DeliveringObject>;

/**
 * What a provider's `run` is given, once the caller's rights are settled.
 *
 * @param onPatched - Hears of each other object that is changed.
 */
export function actionCall(
  mirror: Pick<MirrorService, 'request'>,
  { host, kind, target }: ActionSubject,
  order: Pick<Call, 'action' | 'caller' | 'resourceVersion'>,
  onPatched: (object: ObjectRef) => void,
): Call {
  const { action, resourceVersion } = order;
  const { cluster, object } = target;
  const actions = host.provider.actions!;
  const refTo = (
    of: KindSpec,
    { namespace, name }: Pick<ObjectRef, 'namespace' | 'name'>,
  ) => ({ cluster, namespace, kind: of.kind, name });
  const requestsFor = (ref: ObjectRef) =>
    new ActionClient(mirror, ref, actions.roleFile);
  const requests = requestsFor(refTo(kind, object));
  const client = new KindClient<DeliveringObject>(requests, kind, object, {
    held: object,
  });
  const versionOf = (it: DeliveringObject) =>
    actions.versionOf?.(it) ?? it.resourceVersion ?? '';
  const requireOffered = (it: DeliveringObject) =>
    requests.requireOffered(
      action,
      actions.available({ ...target, object: it }),
    );

  function check(fresh: DeliveringObject): void {
    requireOffered(fresh);
    // The caller's rights were checked against what the mirror holds.
    if ([fresh, object].some(it => versionOf(it) !== resourceVersion))
      throw client.changed();
  }

  return {
    ...target,
    ...order,
    client,

    clientFor(other, name) {
      const ref = refTo(other, name);
      return new KindClient(requestsFor(ref), other, ref, {
        onPatched: () => onPatched(ref),
      });
    },

    async confirm() {
      const fresh = await client.read();
      if (!fresh) throw requests.gone();
      check(fresh.object);
      return fresh.object;
    },

    async patch(patch, subresource) {
      if (actions.versionOf || typeof patch === 'function') {
        const stored = await client.update(fresh => {
          check(fresh.object);
          return typeof patch === 'function' ? patch(fresh) : patch;
        }, subresource);
        return versionOf(stored);
      }
      // The API server checks this version itself, so no right to read is needed.
      if (object.resourceVersion !== resourceVersion) throw client.changed();
      requireOffered(object);
      const stored = await client.patchAt(resourceVersion, patch, subresource);
      if (!stored) throw client.changed();
      return stringAt(stored, 'metadata', 'resourceVersion') ?? '';
    },
  };
}
