import { objectKey, type Claim } from '@capstan-gitops/core';
import { objectPath } from '../../utils/apiPaths';
import { withTimeout } from '../../utils/withTimeout';
import type { ServedForm } from './Forms';
import type { FormServices } from './services';
import type { Stored } from './stores/ResourceStore';

const LOOK_UP_MS = 3_000;

/** Whether a stored resource has reached a cluster, and the entity that it has or will have. */
export async function arrivalOf(
  services: FormServices,
  form: ServedForm,
  found: Stored,
): Promise<{ isDeployed: boolean; entityRef?: string }> {
  const { componentAnnotations, infrastructure, mirror, workloads } = services;
  const { target, settings } = form;
  const { namespace, name } = found;
  const asked = componentAnnotations.askedFor(target, found.resource);
  if (!target.wholeKind) {
    const running = (asked ? workloads.components.claimsOn(asked) : []).filter(
      ({ object }) => !target.namespaced || object.namespace === namespace,
    );
    const entityRef = (await entityAmong(services, running)) ?? asked;
    return { isDeployed: running.length > 0, entityRef };
  }

  const { group, kind } = target;
  const instance = mirror
    .clusters()
    .filter(it => (settings.cluster ?? it.name) === it.name)
    .map(it => ({ cluster: it.name, group, kind, namespace, name }))
    .find(it => infrastructure.get(it));
  if (instance) {
    const given = workloads.components.entityRefOf(instance);
    return { isDeployed: true, entityRef: given ?? asked };
  }
  // Nothing watches the objects of a plain CRD.
  const { cluster } = (await form.crd.get()).crd;
  const path = objectPath(target, found);
  const answer =
    cluster && !infrastructure.instanceKindOf({ cluster, group, kind })
      ? await withTimeout(
          LOOK_UP_MS,
          mirror.request(cluster, { method: 'GET', path }),
        ).catch(() => undefined)
      : undefined;
  return { isDeployed: answer?.status === 200, entityRef: asked };
}

/** The entity that the catalog has given one of these workloads, if it has yet. */
async function entityAmong(
  services: FormServices,
  claims: Claim[],
): Promise<string | undefined> {
  if (claims.length === 0) return undefined;
  const { rows } = await services.ownership.read();
  return claims
    .flatMap(({ object }) => rows.get(objectKey(object))?.entities ?? [])
    .find(it => it.linkedBy !== 'selector')?.ref;
}
