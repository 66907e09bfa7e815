import type {
  BackstageCredentials,
  PermissionsService,
} from '@backstage/backend-plugin-api';
import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import {
  AuthorizeResult,
  type PermissionCondition,
  type PermissionCriteria,
} from '@backstage/plugin-permission-common';
import {
  capstanRolloutActPermission,
  type ObjectRef,
  type Placement,
  type RolloutAction,
  type RolloutDetails,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { CapstanConfig } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  applicableActions,
  askOwner,
  ownerOf,
  refusalToAct,
  stewardOf,
  type ActionContext,
  type Workload,
} from '@capstan-gitops/core';
import type { Access } from '../../../http/Access';
import type { WorkloadIndex, Placed } from '../../../workloads/WorkloadIndex';
import type { Details } from '../status/Details';
import { holdsForOwner } from './holdsForOwner';

const SPEC_ACTIONS: RolloutAction[] = ['pause', 'resume', 'restart'];

/** A caller, in relation to one entity. */
interface Actor {
  entity: Entity;
  isPermitted: boolean;
  /** For a user who is not permitted: on what the policy would permit them. */
  conditions?: PermissionCriteria<PermissionCondition>;
  /** Absent for a service, which is bound by its access restrictions alone. */
  ownershipRefs?: string[];
}

/** Decides who may act on a rollout, both for the buttons and for the route. */
export class ActionRights {
  constructor(
    private readonly services: {
      access: Access;
      details: Details;
      workloads: WorkloadIndex;
      permissions: PermissionsService;
    },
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
   * Under a policy that permits owners, a Rollout's own team keeps its right
   * when the entity is another's, whose team has none over the Rollout.
   */
  mayActAsSteward(actor: Actor, placed: Placed): boolean {
    const { entity, conditions, ownershipRefs } = actor;
    const steward = stewardOf(entity, this.#stewardship(placed));
    return Boolean(
      conditions &&
      steward &&
      steward !== ownerOf(entity) &&
      ownershipRefs?.includes(steward) &&
      holdsForOwner(conditions, entity.kind, steward),
    );
  }

  /** Why the actor may not act on one of the entity's placements. */
  refusal(actor: Actor, placed: Placed): string | undefined {
    const { entity, isPermitted, ownershipRefs } = actor;
    const stewardship = this.#stewardship(placed);
    if (!isPermitted && !this.mayActAsSteward(actor, placed)) {
      const steward = stewardOf(entity, stewardship);
      return steward && ownershipRefs && !ownershipRefs.includes(steward)
        ? askOwner(steward)
        : `Ask whoever runs Backstage for the permission ${capstanRolloutActPermission.name} on ${stringifyEntityRef(entity)}.`;
    }
    const { annotationPrefix } = this.services.workloads.settings;
    return (
      ownershipRefs &&
      refusalToAct(entity, stewardship, ownershipRefs, annotationPrefix)
    );
  }

  contextOf(object: ObjectRef, workload: Workload): ActionContext {
    return {
      replicaSets: this.services.details.replicaSetsOf(object, workload),
      isStatusOnly: !SPEC_ACTIONS.some(action => this.isAllowed(action)),
    };
  }

  offer(
    actor: Actor,
    placed: Placed,
    stale: Placement['stale'],
  ): Pick<RolloutDetails, 'actions' | 'actionsWithheld'> {
    const { object, workload } = placed;
    if (!workload?.rollout) return { actions: [] };
    const applicable = applicableActions(
      workload.rollout,
      this.contextOf(object, workload),
    );
    const actions = applicable.actions.filter(it => this.isAllowed(it));
    const refusal =
      this.refusal(actor, placed) ??
      (stale && `${object.cluster} cannot be read now.`);
    if (refusal && actions.length > 0)
      return { actions: [], actionsWithheld: refusal };
    // Every release is short of pods for a while, which is not worth a word on restarts.
    const isWorthSaying = (action: RolloutAction) =>
      this.isAllowed(action) &&
      (action !== 'restart' || workload.status.health === 'degraded');
    const obstacles = [...applicable.obstacles]
      .filter(([action]) => isWorthSaying(action))
      .map(([, obstacle]) => obstacle);
    return {
      actions,
      actionsWithheld: [...new Set(obstacles)].join(' ') || undefined,
    };
  }

  #stewardship({ object, claim }: Placed) {
    const { workloads } = this.services;
    return {
      owner: workloads.components.readingOf(object)?.owner ?? claim?.tenant,
      claim,
      knowsNamespace: workloads.knowsNamespaceOf(object),
    };
  }
}
