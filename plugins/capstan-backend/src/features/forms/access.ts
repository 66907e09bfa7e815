import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import { parseEntityRef } from '@backstage/catalog-model';
import { NotAllowedError } from '@backstage/errors';
import { capstanFormSubmitPermission } from '@capstan-gitops/backstage-plugin-capstan-common';
import { ownerOf, stringAt, type Fields } from '@capstan-gitops/core';
import type { Target } from '@capstan-gitops/core/forms';
import type { ServedForm } from './Forms';
import { namespaceOwners } from './namespaces';
import {
  describeResource,
  type Stored,
  type Write,
} from './stores/ResourceStore';
import type { FormServices } from './services';

/** Who is asking. */
export interface Caller {
  credentials: BackstageCredentials;
  /** A user's entity ref, or a service's subject. */
  ref: string;
  /** Absent for a service, which is bound by its access restrictions alone. */
  ownershipRefs?: string[];
}

/** Removes characters that would end a name or an address in a commit's header. */
const inHeader = (text?: string) =>
  text
    ?.replace(/[<>\p{Cc}]/gu, '')
    .trim()
    .slice(0, 200) || undefined;

export async function callerOf(
  services: FormServices,
  credentials: BackstageCredentials,
): Promise<Caller> {
  const { access } = services;
  const ownershipRefs = await access.ownershipOf(credentials);
  return { credentials, ref: access.nameOf(credentials), ownershipRefs };
}

export async function refusalToSubmit(
  services: FormServices,
  { credentials }: Pick<Caller, 'credentials'>,
  { name }: Target,
): Promise<string | undefined> {
  const permission = capstanFormSubmitPermission;
  const isAllowed = await services.access.allows(credentials, {
    permission,
    resourceRef: name,
  });
  return isAllowed
    ? undefined
    : `You lack the permission ${permission.name} on ${name}.`;
}

export async function requireSubmit(
  services: FormServices,
  caller: Caller,
  target: Target,
): Promise<void> {
  const refusal = await refusalToSubmit(services, caller, target);
  if (refusal) throw new NotAllowedError(refusal);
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
    (await namespaceOwners(services, found.namespace, settings.cluster)).at(
      0,
    ) ??
    (await componentOwner(services, found.resource));
  if (owner && ownershipRefs.includes(owner)) return undefined;
  const subject = describeResource(target, found);
  return owner
    ? `Only its owner, ${owner}, may change ${subject}.`
    : `${subject} has no owner, so no user may change it here.`;
}

/** The owner of the resource's component, if the catalog has it. */
async function componentOwner(
  services: FormServices,
  resource: Fields,
): Promise<string | undefined> {
  const entityRef = services.componentAnnotations.entityRefOf(resource);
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
  // A profile is optional, so the catalog's failure does not stop a commit.
  const user =
    ownershipRefs && (await findEntity(services, ref).catch(() => undefined));
  const profile = (key: string) =>
    inHeader(stringAt(user?.spec, 'profile', key));
  return {
    ref: inHeader(ref) ?? 'unknown',
    name:
      profile('displayName') ??
      inHeader(ownershipRefs ? parseEntityRef(ref).name : ref) ??
      'unknown',
    email: profile('email') ?? 'capstan@noreply.invalid',
  };
}

async function findEntity(services: FormServices, entityRef: string) {
  const { auth, catalog } = services;
  return catalog.getEntityByRef(entityRef, {
    credentials: await auth.getOwnServiceCredentials(),
  });
}
