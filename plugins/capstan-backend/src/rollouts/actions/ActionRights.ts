import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import {
  capstanRolloutActPermission,
  type ObjectRef,
  type Placement,
  type RolloutAction,
  type RolloutDetails,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { CapstanConfig } from '@capstan-gitops/backstage-plugin-capstan-node';
import { applicableActions, refusalToAct } from '@capstan-gitops/core';
import type { Access } from '../../http/Access';
import type { Fleet, Placed } from '../../workloads/Fleet';

/** A caller, in relation to one entity. */
interface Actor {
  entity: Entity;
  isPermitted: boolean;
  /** Absent for a service, which is bound by its access restrictions alone. */
  ownershipRefs?: string[];
}

/** Decides who may act on a rollout, both for the buttons and for the route. */
export class ActionRights {
  constructor(
    private readonly access: Access,
    private readonly fleet: Fleet,
    private readonly settings: CapstanConfig['rollouts']['actions'],
  ) {}

  get isEnabled(): boolean {
    return this.settings.enabled;
  }

  isAllowed(action: RolloutAction): boolean {
    return this.settings.allow.includes(action);
  }

  async actorFor(
    credentials: BackstageCredentials,
    entity: Entity,
  ): Promise<Actor> {
    const [isPermitted, ownershipRefs] = await Promise.all([
      this.access.allows(credentials, {
        permission: capstanRolloutActPermission,
        resourceRef: stringifyEntityRef(entity),
      }),
      this.access.ownershipOf(credentials),
    ]);
    return { entity, isPermitted, ownershipRefs };
  }

  /** Why the actor may not act on one of the entity's placements. */
  refusal(actor: Actor, object: ObjectRef): string | undefined {
    const { entity, isPermitted, ownershipRefs } = actor;
    if (!isPermitted)
      return `You lack the permission ${capstanRolloutActPermission.name} on ${stringifyEntityRef(entity)}.`;
    if (!ownershipRefs) return undefined;
    const { index, settings } = this.fleet;
    const stewardship = {
      owner: index.readingOf(object)?.owner,
      claim: index.claimBy(object),
      knowsNamespace: this.fleet.knowsNamespaceOf(object),
    };
    return refusalToAct(
      entity,
      stewardship,
      ownershipRefs,
      settings.annotationPrefix,
    );
  }

  offer(
    actor: Actor,
    { object, workload }: Placed,
    stale: Placement['stale'],
  ): Pick<RolloutDetails, 'actions' | 'actionsWithheld'> {
    const actions = (
      workload?.rollout ? applicableActions(workload.rollout) : []
    ).filter(action => this.isAllowed(action));
    const actionsWithheld =
      this.refusal(actor, object) ??
      (stale && `${object.cluster} cannot be read now.`);
    return actionsWithheld && actions.length > 0
      ? { actions: [], actionsWithheld }
      : { actions };
  }
}
