import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import { NotAllowedError } from '@backstage/errors';
import { catalogEntityDeletePermission } from '@backstage/plugin-catalog-common/alpha';
import type { ResourcePermission } from '@backstage/plugin-permission-common';
import {
  capstanEntityReadPermission,
  capstanFormAssignPermission,
  capstanFormRetirePermission,
  capstanFormSubmitPermission,
  capstanRolloutActPermission,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { ownerOf, type Fields } from '@capstan-gitops/core';
import type { Target } from '@capstan-gitops/core/forms';
import { authorOf } from '../../git/authorOf';
import { inHeader } from '../../git/Snapshot';
import type { Access } from '../../http/Access';
import type { ServedForm } from './Forms';
import { namespaceOwners } from './namespaces';
import type { FormServices } from './services';
import {
  describeResource,
  type Stored,
  type Write,
} from './stores/ResourceStore';

/** Who is asking. */
export type Caller = Awaited<ReturnType<typeof callerOf>>;

export async function callerOf(
  { access }: FormServices,
  credentials: BackstageCredentials,
) {
  return {
    credentials,
    /** A user's entity ref, or a service's subject. */
    ref: access.nameOf(credentials),
    /** Absent for a service, which is bound by its access restrictions alone. */
    ownershipRefs: await access.ownershipOf(credentials),
  };
}

export async function refusalToSubmit(
  services: FormServices,
  credentials: BackstageCredentials,
  { name }: Target,
): Promise<string | undefined> {
  const permission = capstanFormSubmitPermission;
  const query = { permission, resourceRef: name };
  if (await services.access.allows(credentials, query)) return undefined;
  return `You lack the permission ${permission.name} on ${name}.`;
}

/** A policy that was written before retiring existed may allow it without knowing, so submitting is needed too. */
export async function refusalToRetire(
  services: FormServices,
  credentials: BackstageCredentials,
  target: Target,
): Promise<string | undefined> {
  const permission = capstanFormRetirePermission;
  const query = { permission, resourceRef: target.name };
  if (await services.access.allows(credentials, query))
    return refusalToSubmit(services, credentials, target);
  return `You lack the permission ${permission.name} on ${target.name}.`;
}

/** The form of a name, if the caller may submit it. */
export async function submittableForm(
  services: FormServices,
  { credentials }: Caller,
  name: string,
): Promise<ServedForm> {
  const form = await services.forms.named(name);
  const refusal = await refusalToSubmit(services, credentials, form.target);
  if (refusal) throw new NotAllowedError(refusal);
  return form;
}

/** No policy names this permission, so it shows how a policy answers for unknown ones. */
const UNKNOWN = {
  ...capstanFormAssignPermission,
  name: 'capstan.form.unknown',
};

/** Permissions that a policy which keeps teams apart is likely to restrict. */
const OWNERS_RIGHTS = [
  capstanEntityReadPermission,
  capstanRolloutActPermission,
  catalogEntityDeletePermission,
];

/**
 * The permission that a caller lacks to act for an owner, if any. A policy that
 * allows what it does not know has not chosen to allow this, so under such a
 * policy the caller must have the owner's other rights as well.
 */
export async function missingToAssign(
  access: Pick<Access, 'allows'>,
  credentials: BackstageCredentials,
  owner: string,
): Promise<string | undefined> {
  const allows = (permission: ResourcePermission) =>
    access.allows(credentials, { permission, resourceRef: owner });
  if (!(await allows(capstanFormAssignPermission)))
    return capstanFormAssignPermission.name;
  const held = await Promise.all(OWNERS_RIGHTS.map(allows));
  const lacking = OWNERS_RIGHTS.find((_, at) => !held[at]);
  return lacking && (await allows(UNKNOWN)) ? lacking.name : undefined;
}

/**
 * The resource's owner decides, then its Namespace's. Its component's owner comes last, as
 * anyone may register a component of that name.
 */
export async function refusalToEdit(
  services: FormServices,
  { ownershipRefs }: Caller,
  { target, settings }: ServedForm,
  found: Stored,
): Promise<string | undefined> {
  if (!ownershipRefs) return undefined;
  const owner =
    services.componentAnnotations.ownerOf(found.resource) ??
    (await namespaceOwners(services, found.namespace, settings.cluster))[0] ??
    (await componentOwner(services, target, found.resource));
  if (owner && ownershipRefs.includes(owner)) return undefined;
  const subject = describeResource(target, found);
  return owner
    ? `Only its owner, ${owner}, may change ${subject}.`
    : `${subject} has no owner, so no user may change it here.`;
}

/** The owner of the resource's component, if the catalog has it. Only a Katalog's resource is a component by its name alone. */
async function componentOwner(
  services: FormServices,
  { wholeKind }: Target,
  resource: Fields,
) {
  const { componentAnnotations } = services;
  const entityRef = wholeKind
    ? componentAnnotations.namedComponentOf(resource)
    : componentAnnotations.entityRefOf(resource);
  const entity = entityRef ? await findEntity(services, entityRef) : undefined;
  return entity && ownerOf(entity);
}

/** The first of a user's groups, or else the user. */
export function teamOf({ ownershipRefs }: Caller): string | undefined {
  const group = ownershipRefs?.find(ref => ref.startsWith('group:'));
  return group?.replace(/^group:default\//, '') ?? ownershipRefs?.[0];
}

export async function submitterOf(
  services: FormServices,
  { ref, ownershipRefs }: Caller,
): Promise<Write['submitter']> {
  const author = await authorOf(services, ref, ownershipRefs !== undefined);
  return { ref: inHeader(ref) ?? 'unknown', ...author };
}

/** Reads with Capstan's own rights. */
export async function findEntity({ auth, catalog }: FormServices, ref: string) {
  const credentials = await auth.getOwnServiceCredentials();
  return catalog.getEntityByRef(ref, { credentials });
}
