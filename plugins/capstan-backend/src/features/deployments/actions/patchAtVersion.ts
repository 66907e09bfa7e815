import {
  ConflictError,
  NotFoundError,
  ServiceUnavailableError,
  toError,
} from '@backstage/errors';
import type {
  ActionCall,
  MirrorService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  describeObject,
  isFields,
  stringAt,
  type KubeObject,
} from '@capstan-gitops/core';
import { objectPath } from '../../../utils/apiPaths';
import type { ActionSubject } from '../status/ProviderHost';

/** Gives a provider's action a `patch` that changes only the version which the caller saw. */
export function patchAtVersion(
  mirror: Pick<MirrorService, 'request'>,
  { host, kind, target }: ActionSubject,
  action: string,
  resourceVersion: string,
): ActionCall<KubeObject>['patch'] {
  const { cluster, object } = target;
  const { namespace, name } = object;
  const subject = describeObject({ cluster, namespace, kind: kind.kind, name });
  const changed = new ConflictError(
    `${subject} has changed since you saw it. Look at it again before you act.`,
  );

  return async (patch, subresource) => {
    if (object.resourceVersion !== resourceVersion) throw changed;
    const { offers, obstacles } = host.provider.actions!.available(target);
    if (!offers.some(offer => offer.name === action)) {
      const why = obstacles?.find(it => it.action === action)?.reason ?? '';
      throw new ConflictError(
        `The action ${action} does not apply to ${subject} now. ${why}`.trim(),
      );
    }
    const metadata = isFields(patch.metadata) ? patch.metadata : {};
    const body = { ...patch, metadata: { ...metadata, resourceVersion } };
    // A version that the cluster does not serve answers 404, as a missing object does.
    for (const version of kind.versions) {
      const apiVersion = kind.group ? `${kind.group}/${version}` : version;
      const url = objectPath({ apiVersion, plural: kind.plural }, object);
      const path = subresource ? `${url}/${subresource}` : url;
      const answer = await mirror
        .request(cluster, { method: 'PATCH', path, body })
        .catch(error => {
          throw new ServiceUnavailableError(
            `${toError(error).message}. The action may have been carried out.`,
          );
        });
      if (answer.status === 404) continue;
      if (answer.status === 409) throw changed;
      const stored = stringAt(answer.body, 'metadata', 'resourceVersion');
      if (answer.status === 200 && stored) return stored;
      const cause = stringAt(answer.body, 'message') ?? 'no reason given';
      throw new ServiceUnavailableError(
        `Cluster ${cluster} answered ${answer.status}: ${cause.slice(0, 1000)}`,
      );
    }
    throw new NotFoundError(`${subject} no longer exists.`);
  };
}
