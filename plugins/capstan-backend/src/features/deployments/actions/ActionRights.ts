import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import { InputError, NotAllowedError } from '@backstage/errors';
import {
  AuthorizeResult,
  type PermissionCondition,
  type PermissionCriteria,
} from '@backstage/plugin-permission-common';
import {
  capstanRolloutActPermission,
  isCurrent,
  type OfferedActions,
  type Placement,
  type RolloutAction,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { CapstanConfig } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  askOwner,
  listAt,
  ownerOf,
  refusalToAct,
  responsibleOwnerOf,
} from '@capstan-gitops/core';
import type { SharedServices } from '../../../services/SharedServices';
import type { Placed } from '../../../workloads/WorkloadIndex';
import type { ProviderRegistry } from '../ProviderRegistry';
import type { ActionSubject } from '../status/ProviderHost';

const SETTINGS = 'capstan.rollouts.actions';

/** A caller, in relation to one entity. */
interface Actor {
  entity: Entity;
  isPermitted: boolean;
  /** For a user who is not permitted: the conditions under which the policy would permit them. */
  conditions?: PermissionCriteria<PermissionCondition>;
  /** Absent for a service, which is bound by its access restrictions alone. */
  ownershipRefs?: string[];
}

/**
 * Whether a policy's conditions would hold for any entity of a kind and owner.
 * A negation or another rule never does, as it depends on more than these.
 */
export function holdsForOwner(
  criteria: PermissionCriteria<PermissionCondition>,
  kind: string,
  owner: string,
): boolean {
  const holds = (part: typeof criteria) => holdsForOwner(part, kind, owner);
  if ('allOf' in criteria) return criteria.allOf.every(holds);
  if ('anyOf' in criteria) return criteria.anyOf.some(holds);
  if ('not' in criteria) return false;
  const lists = (name: string, value: string) =>
    listAt(criteria.params, name).some(
      it => String(it).toLowerCase() === value.toLowerCase(),
    );
  if (criteria.rule === 'IS_ENTITY_OWNER') return lists('claims', owner);
  return criteria.rule === 'IS_ENTITY_KIND' && lists('kinds', kind);
}

/** Decides who may act on a rollout or a delivery, both for the buttons and for the route. */
export class ActionRights {
  constructor(
    private readonly services: SharedServices,
    private readonly settings: CapstanConfig['rollouts']['actions'],
    { delivery }: ProviderRegistry,
  ) {
    const known = delivery.flatMap(({ id, actions }) =>
      (actions?.names ?? []).map(name => `${id}/${name}`),
    );
    const unknown = settings.allowDelivery.find(it => !known.includes(it));
    if (unknown)
      throw new InputError(
        `${SETTINGS}.allowDelivery names ${unknown}, which no provider has. These exist: ${known.join(', ') || 'none'}.`,
      );
  }

  /** Refuses an action that the configuration allows for no provider. */
  requireAllowed(part: ActionSubject['part'], action: string): void {
    const { enabled, allow, allowDelivery } = this.settings;
    if (!enabled)
      throw new NotAllowedError(
        `Rollout actions are switched off; see ${SETTINGS}.enabled.`,
      );
    const [key, names] =
      part === 'rollout' ? ['allow', allow] : ['allowDelivery', allowDelivery];
    if (!names.some(it => it === action || it.endsWith(`/${action}`)))
      throw new NotAllowedError(
        `The action ${action} is not in ${SETTINGS}.${key}.`,
      );
  }

  /** Those of a provider's actions that the configuration allows. */
  allowed({ part, host: { provider } }: ActionSubject): string[] {
    const { enabled, allow, allowDelivery } = this.settings;
    const names = (enabled && provider.actions?.names) || [];
    return names.filter(name =>
      part === 'rollout'
        ? allow.includes(name as RolloutAction)
        : allowDelivery.includes(`${provider.id}/${name}`),
    );
  }

  async actorFor(
    credentials: BackstageCredentials,
    entity: Entity,
  ): Promise<Actor> {
    const { access, permissions } = this.services;
    const permission = capstanRolloutActPermission;
    const resourceRef = stringifyEntityRef(entity);
    const [isPermitted, ownershipRefs] = await Promise.all([
      access.allows(credentials, { permission, resourceRef }),
      access.ownershipOf(credentials),
    ]);
    const actor = { entity, isPermitted, ownershipRefs };
    if (isPermitted || !ownershipRefs) return actor;
    const [decision] = await permissions.authorizeConditional(
      [{ permission }],
      { credentials },
    );
    return decision.result === AuthorizeResult.CONDITIONAL
      ? { ...actor, conditions: decision.conditions }
      : actor;
  }

  /**
   * Under a policy that permits owners, a workload's own team may act even if
   * another team owns the entity, since that team may not act on the workload.
   */
  mayActAsWorkloadOwner(actor: Actor, placed: Placed): boolean {
    const { entity, conditions, ownershipRefs } = actor;
    const team = responsibleOwnerOf(entity, this.#ownership(placed));
    return Boolean(
      conditions &&
      team &&
      team !== ownerOf(entity) &&
      ownershipRefs?.includes(team) &&
      holdsForOwner(conditions, entity.kind, team),
    );
  }

  /** Why the actor may not act on one of the entity's placements. */
  refusal(
    actor: Actor,
    placed: Placed,
    part: ActionSubject['part'],
  ): string | undefined {
    const { entity, isPermitted, ownershipRefs } = actor;
    const ownership = this.#ownership(placed);
    if (!isPermitted && !this.mayActAsWorkloadOwner(actor, placed)) {
      const team = responsibleOwnerOf(entity, ownership);
      return team && ownershipRefs && !ownershipRefs.includes(team)
        ? askOwner(team, part)
        : `Ask whoever runs Backstage for the permission ${capstanRolloutActPermission.name} on ${stringifyEntityRef(entity)}.`;
    }
    const { annotationPrefix } = this.services.workloads.settings;
    return (
      ownershipRefs &&
      refusalToAct(entity, ownership, ownershipRefs, annotationPrefix, part)
    );
  }

  /** Puts the actions that the actor may take now on the subject's part of a placement. */
  addOffers(
    actor: Actor,
    placed: Placed,
    subject: ActionSubject,
    placement: Placement,
  ): void {
    const { part, host, source, target } = subject;
    const allowed = this.allowed(subject);
    if (allowed.length === 0) return;
    const isUnread = placement.stale || !source || !isCurrent(source);
    const refusal =
      this.refusal(actor, placed, part) ??
      (isUnread &&
        `${(placement.stale ? placement : target).cluster} cannot be read now.`);
    const offered = host.attempt((): OfferedActions => {
      const available = host.provider.actions!.available(target);
      const offers = available.offers.filter(it => allowed.includes(it.name));
      if (refusal && offers.length > 0)
        return { offers: [], actionsWithheld: refusal };
      const reasons = (available.obstacles ?? [])
        .filter(({ action }) => allowed.includes(action))
        .map(({ reason }) => reason);
      const actionsWithheld = [...new Set(reasons)].join(' ') || undefined;
      return { offers, actionsWithheld };
    });
    if (!offered) (placement.gaps ??= []).push(host.failureIn(target.cluster));
    const actions = offered?.offers?.map(({ name }) => name) ?? [];
    Object.assign(placement[part]!, offered, part === 'rollout' && { actions });
  }

  #ownership({ object, claim }: Placed) {
    const { workloads } = this.services;
    return {
      kind: object.kind,
      owner: workloads.components.readingOf(object)?.owner ?? claim?.tenant,
      claim,
      knowsNamespace: workloads.knowsNamespaceOf(object),
    };
  }
}
