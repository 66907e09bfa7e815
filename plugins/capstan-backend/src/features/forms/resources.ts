import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import { InputError, toError } from '@backstage/errors';
import type {
  EditableResource,
  EntityFormsResponse,
  FormResourceStatus,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  identityOf,
  isOfTeam,
  mayAddTo,
  recordedInstances,
  type Fields,
} from '@capstan-gitops/core';
import { describeForm, inputOf } from '@capstan-gitops/core/forms';
import {
  refusalToEdit,
  refusalToRetire,
  refusalToSubmit,
  type Caller,
} from './access';
import { arrivalOf } from './arrival';
import type { FormContext } from './delivery/DeliveryChecks';
import type { ServedForm } from './Forms';
import { namespaceRefs } from './namespaces';
import type { FormServices } from './services';
import {
  isValidIdentity,
  type Identity,
  type Stored,
} from './stores/ResourceStore';

/** Every component's page asks for its resources, so most requests are answered from the cache. */
const MAX_AGE_MS = 5_000;

export async function resourcesOfEntity(
  services: FormContext,
  caller: Caller,
  entity: Entity,
): Promise<EntityFormsResponse> {
  if (!['component', 'resource'].includes(entity.kind.toLowerCase()))
    return { resources: [], problems: [] };
  const { deliveries } = services;
  const isMember = await membersOf(services, entity);
  const forms = (await services.forms.all()).filter(
    it => it.target.wholeKind || entity.kind.toLowerCase() === 'component',
  );
  const orphans = deliveries.ofOrphans(caller.credentials, isMember);
  const answers = await Promise.all(
    forms.map(async form => {
      try {
        return await resourcesOfForm(services, caller, entity, form, isMember);
      } catch (error) {
        const { message } = toError(error);
        return {
          resources: [],
          problems: [{ target: form.target.name, message }],
        };
      }
    }),
  );
  return {
    resources: answers.flatMap(it => it.resources),
    problems: answers.flatMap(it => it.problems),
    stoppages: await orphans,
  };
}

export async function resourceStatus(
  services: FormContext,
  caller: Caller,
  form: ServedForm,
  identity: Identity,
): Promise<FormResourceStatus> {
  const { deliveries } = services;
  const { target, store } = form;
  if (!isValidIdentity(target, identity))
    throw new InputError(
      `Expected the name${target.namespaced ? ' and the namespace' : ''} of a ${target.kind}.`,
    );
  const subject = { target: target.name, ...identity };
  const found = await store?.find(identity, 0);
  if (!found) return { ...subject, phase: 'absent' };

  const { isDeployed, entityRef } = await arrivalOf(services, form, found);
  const status = {
    ...subject,
    phase: isDeployed ? 'deployed' : 'written',
    entityRef,
    path: found.path,
    stoppages: await deliveries.ofFile({ form, caller }, found),
  } as const;
  if (found.refusal || (await refusalToEdit(services, caller, form, found)))
    return status;
  const { schema } = await form.crd.get();
  return {
    ...status,
    version: found.version,
    values: inputOf(target, found.resource, schema),
  };
}

async function resourcesOfForm(
  services: FormContext,
  caller: Caller,
  entity: Entity,
  form: ServedForm,
  isMember: IsMember,
): Promise<EntityFormsResponse> {
  const { store, target } = form;
  if (!store) return { resources: [], problems: [] };
  const list = async (maxAgeMs: number) =>
    (await store.list(maxAgeMs)).filter(it => isMember(it.resource, form));
  // An edit must start from the present version.
  const found = (await list(MAX_AGE_MS)).length > 0 ? await list(0) : [];
  const name = `/${entity.metadata.name}/`;
  const problems = (store.faults?.() ?? [])
    .filter(({ path }) => `/${path.replace(/\.ya?ml$/i, '')}/`.includes(name))
    .map(({ path, message }) => ({
      target: target.name,
      message: `${path} cannot be read: ${message}`,
    }));
  const resources = await Promise.all(
    found.map(it => describeEditable(services, caller, form, it)),
  );
  return { resources, problems };
}

async function describeEditable(
  services: FormContext,
  caller: Caller,
  form: ServedForm,
  found: Stored,
): Promise<EditableResource> {
  const { target, settings } = form;
  const { schema } = await form.crd.get();
  const reason = isValidIdentity(target, found)
    ? ((await refusalToSubmit(services, caller.credentials, target)) ??
      (await refusalToEdit(services, caller, form, found)) ??
      found.refusal)
    : 'Its file gives it no valid name and namespace.';
  return {
    target: target.name,
    title: describeForm(target).title,
    kind: target.kind,
    name: found.name,
    namespace: found.namespace || undefined,
    delivery: settings.delivery ?? 'push',
    path: found.path,
    // A whole spec may hold what only its owner should read.
    values:
      reason && target.wholeKind ? {} : inputOf(target, found.resource, schema),
    version: found.version,
    canEdit: !reason,
    canRetire:
      !reason && !(await refusalToRetire(services, caller.credentials, target)),
    reason,
  };
}

type IsMember = (resource: Fields, form?: ServedForm) => boolean;

/** Says which resources of forms belong to an entity. The one that a resource names may be another team's. */
async function membersOf(
  services: FormServices,
  entity: Entity,
): Promise<IsMember> {
  const { workloads, tenantLookup, componentAnnotations } = services;
  const { owningTeamOf, teamOf } = await tenantLookup.read();
  const entityRef = stringifyEntityRef(entity);
  const placements = workloads.placementsOf(entity);
  const holder = owningTeamOf(entity, placements);
  const requested = new Set(placements.map(it => it.claim?.requested));
  const instances = recordedInstances(entity).map(it => it.object);
  return (resource, form) => {
    const only = form?.settings.cluster;
    const { namespace, name } = identityOf(resource);
    const isRecorded =
      form?.target.wholeKind &&
      instances.some(
        it =>
          it.group === form.target.group &&
          it.kind === form.target.kind &&
          it.namespace === namespace &&
          it.name === name &&
          (only ?? it.cluster) === it.cluster,
      );
    if (isRecorded) return true;
    const named = form
      ? componentAnnotations.askedFor(form.target, resource)
      : componentAnnotations.entityRefOf(resource);
    if (!named || (named !== entityRef && !requested.has(named))) return false;
    const owner = componentAnnotations.ownerOf(resource);
    // A resource that names the component's owner belongs to it, in any namespace.
    if (owner && owner === holder.owner) return true;
    const all = (
      namespace
        ? namespaceRefs(services, namespace, only)
        : [{ cluster: '', namespace }]
    ).map(place => ({ ...place, team: teamOf(place, { owner }, named) }));
    // The Namespace may not exist in every cluster.
    const proven = all.filter(it => it.team.isProven);
    const stated = all.filter(it => it.team.tenant);
    return ([proven, stated].find(it => it.length > 0) ?? all).some(it =>
      named === entityRef
        ? mayAddTo(holder, it, workloads.settings.claims, true)
        : isOfTeam(it.team, holder),
    );
  };
}
