import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import { compareText, objectKey } from '../../kubernetes';
import { mayClaim } from '../components/admission';
import { parseOwner, splitRef } from '../names';
import type { WorkloadSettings } from '../settings';
import {
  chooseName,
  isOfTeam,
  withSuffix,
  type NameKnowledge,
  type NameAssignment,
} from '../tenancy/owningTeam';
import { ownerOf } from './facts';

const UNKNOWN_OWNER = 'group:default/unknown';

/** An object that wants an entity. The entity's name and owner are what it asks for. */
export interface NameRequest {
  object: ObjectRef;
  createdAt: string;
  entity: Entity;
}

export interface AssignedName {
  request: NameRequest;
  entityRef: string;
  owner: string;
}

/** The owner is the first that `workloads.claims` allows: its own, its Namespace's, the default. */
function teamOf(
  { object, entity }: NameRequest,
  names: NameKnowledge,
  { claims, defaultOwner }: WorkloadSettings,
) {
  // Only an administrator can make a cluster-scoped object, so its owner is believed.
  if (!object.namespace) {
    const owner = ownerOf(entity) ?? defaultOwner ?? UNKNOWN_OWNER;
    return { owner, team: { namespace: '', tenant: owner, voice: owner } };
  }
  const allowed = (owner?: string) =>
    mayClaim(claims, owner, object) ? owner : undefined;
  const own = allowed(ownerOf(entity));
  const team = names.teamOf(object, { owner: own });
  const owner =
    own ??
    allowed(team.tenant) ??
    allowed(defaultOwner) ??
    allowed(parseOwner(object.namespace).value) ??
    UNKNOWN_OWNER;
  return { owner, team };
}

/**
 * Gives each object the name that it asks for, or `NAME-OWNER` if another team
 * has that. The objects of one team share a name. The first to get a name keeps it.
 *
 * @returns The names, with each one's first object first, and what to reserve.
 */
export function assignNames(
  requests: NameRequest[],
  names: NameKnowledge,
  settings: WorkloadSettings,
): { assigned: AssignedName[]; reserved: Map<string, NameAssignment> } {
  const previous = new Map<string, { ref: string; rank: number }>();
  for (const [ref, { seats }] of names.previous)
    seats.forEach((key, rank) => previous.set(key, { ref, rank }));

  const queue = requests.map(request => {
    const key = objectKey(request.object);
    const asked = stringifyEntityRef(request.entity);
    const seat = previous.get(key);
    // An object that now asks for another name queues like a new one: its age proves nothing.
    const had =
      seat?.ref === asked || seat?.ref.startsWith(`${asked}-`)
        ? seat
        : undefined;
    return { request, key, asked, had };
  });
  const rankOf = ({ had }: (typeof queue)[number]) =>
    had?.rank ?? Number.MAX_SAFE_INTEGER;
  queue.sort(
    (a, b) =>
      rankOf(a) - rankOf(b) ||
      Number(b.had?.ref === b.asked) - Number(a.had?.ref === a.asked) ||
      compareText(a.request.createdAt, b.request.createdAt) ||
      compareText(a.key, b.key),
  );

  const reserved = new Map<string, NameAssignment>();
  const assigned = queue.map(({ request, key, asked, had }) => {
    const { owner, team } = teamOf(request, names, settings);
    const stateOf = (ref: string) => {
      const other = names.owningTeamOf(ref);
      const ours = reserved.get(ref);
      const holder =
        other && !(other.isVacant && ref === had?.ref)
          ? other
          : ours && { ...ours, sharedWith: [] };
      if (!holder) return 'free';
      return isOfTeam(team, holder) ? 'own' : 'taken';
    };
    const entityRef = chooseName(
      had && had.ref !== asked
        ? [asked, had.ref]
        : [asked, withSuffix(asked, splitRef(owner).name)],
      ref => ref === had?.ref,
      stateOf,
    );
    const name = reserved.get(entityRef) ?? { owner, members: [], seats: [] };
    name.members.push(team);
    name.seats.push(key);
    reserved.set(entityRef, name);
    return { request, entityRef, owner: name.owner };
  });
  return { assigned, reserved };
}

/** The requested entity, under the name and owner that it was given. */
export function withAssignedName(name: AssignedName): Entity {
  const { entity } = name.request;
  return {
    ...entity,
    metadata: { ...entity.metadata, ...splitRef(name.entityRef) },
    spec: { ...entity.spec, owner: name.owner },
  };
}
