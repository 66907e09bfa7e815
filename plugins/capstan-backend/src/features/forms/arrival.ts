import {
  identityOf,
  objectKey,
  type Claim,
  type Fields,
} from '@capstan-gitops/core';
import { objectPath } from '../../utils/apiPaths';
import { withTimeout } from '../../utils/withTimeout';
import type { ServedForm } from './Forms';
import { namespaceRefs } from './namespaces';
import type { FormServices } from './services';
import type { Identity, Stored } from './stores/ResourceStore';

const LOOK_UP_MS = 3_000;

/** The live instances of that name, in the clusters that a form may deliver to. */
export function instancesOf(
  { infrastructure, mirror }: FormServices,
  { target: { group, kind }, settings }: ServedForm,
  { namespace, name }: Identity,
) {
  return mirror
    .clusters()
    .filter(it => (settings.cluster ?? it.name) === it.name)
    .map(it => ({ cluster: it.name, group, kind, namespace, name }))
    .filter(it => infrastructure.get(it));
}

/**
 * The entity that a resource will have, or else its owner. Adoption names an instance by
 * the workloads that it has yet to make, and the TeraSky mode by rules of its own.
 */
export function expectedEntity(
  services: FormServices,
  { target, settings }: ServedForm,
  resource: Fields,
): { entityRef?: string; ownerRef?: string } {
  const { componentAnnotations, config, workloads } = services;
  const entityRef = componentAnnotations.askedFor(target, resource);
  if (
    !target.wholeKind?.isInstance ||
    componentAnnotations.namedComponentOf(resource)
  )
    return { entityRef };
  const { adoption, terasky } = config.workloads;
  const { namespace } = identityOf(resource);
  const mayBeAdopted = namespace
    ? namespaceRefs(services, namespace, settings.cluster).some(
        it => workloads.components.inheritanceOf(it).isAdopted,
      )
    : adoption.enabled;
  return terasky.enabled || mayBeAdopted
    ? { ownerRef: componentAnnotations.ownerOf(resource) }
    : { entityRef };
}

/** Whether a stored resource has reached a cluster, and the entity that it has or will have. */
export async function arrivalOf(
  services: FormServices,
  form: ServedForm,
  found: Stored,
): Promise<{ isDeployed: boolean; entityRef?: string }> {
  const { infrastructure, mirror, workloads } = services;
  const { target } = form;
  const { namespace } = found;
  const asked = expectedEntity(services, form, found.resource).entityRef;
  if (!target.wholeKind) {
    const running = (asked ? workloads.components.claimsOn(asked) : []).filter(
      ({ object }) => !target.namespaced || object.namespace === namespace,
    );
    const entityRef = (await entityAmong(services, running)) ?? asked;
    return { isDeployed: running.length > 0, entityRef };
  }

  const { group, kind } = target;
  const [instance] = instancesOf(services, form, found);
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
