import type { Entity } from '@backstage/catalog-model';
import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  choseEntity,
  ownerOf,
  responsibleOwnerOf,
  shortOwner,
  type Claim,
} from '@capstan-gitops/core';
import type { Placed, WorkloadIndex } from '../workloads/WorkloadIndex';
import type { Tenancy } from './TenantLookup';

/** Whose an instance is. Without an `owner`, `doubt` says why that is not known. */
export interface InstanceTeams {
  /** The team to ask. */
  owner?: string;
  /** The team to notify. */
  recipient?: string;
  /** The teams that may see its tree. */
  readers: string[];
  doubt?: string;
}

/** How an entity came by an instance. */
export interface InstanceLink {
  entity: Entity;
  /** The instance's own, under the name that it was given. */
  claim?: Claim;
  /** The entity's placement that the instance has made. */
  placed?: Placed;
}

/**
 * Decides who may see an instance's tree. Anyone can register an entity, or depend on
 * one, so that goes by the instance's own team and not by the entity's.
 */
export class InstanceRights {
  constructor(
    private readonly workloads: WorkloadIndex,
    private readonly ownersOnly: boolean,
  ) {}

  /** For the root of a tree. */
  teamsOf(
    instance: Required<ObjectRef>,
    tenancy: Tenancy,
    link?: InstanceLink,
  ): InstanceTeams {
    const { components, graph, settings } = this.workloads;
    const reading = components.readingOf(graph.refTo(instance) ?? instance);
    if (!reading) return { readers: [], doubt: 'Its owner is not known yet.' };
    const claim = link?.claim ?? reading.claim;
    const sharedWith = claim?.own.sharedWith ?? [];
    const isPlaced =
      !instance.namespace || components.namespaceOf(instance)?.declaration;
    if (!isPlaced && !reading.owner) {
      const doubt =
        'Its Namespace has not been read, so its owner is not known.';
      return { readers: sharedWith, doubt };
    }
    const { tenant } = tenancy.teamOf(instance);
    const own = reading.owner ?? tenant;
    const owner = link
      ? this.#ownerThrough({ ...link, claim }, instance, own)
      : own;
    // A guest must not be able to page another team by naming it as its owner.
    const isGuest = claim?.guest ?? link?.placed?.guest;
    const recipient = isGuest ? tenant : owner;
    const readers = [own, owner, recipient, ...sharedWith].flatMap(
      it => it ?? [],
    );
    if (owner) return { owner, recipient, readers };
    const doubt = `The ${instance.kind} names no owner, so no user may see it. Set ${settings.annotationPrefix}/owner on it${instance.namespace && ' or its Namespace'}.`;
    return { readers, doubt };
  }

  /**
   * Why a caller may not see a tree.
   *
   * @param ownershipRefs - Absent for a service, which is bound by its access restrictions alone.
   */
  refusal(
    { owner, readers, doubt }: InstanceTeams,
    ownershipRefs: string[] | undefined,
  ): string | undefined {
    if (!this.ownersOnly || !ownershipRefs) return undefined;
    if (readers.some(it => ownershipRefs.includes(it))) return undefined;
    return owner
      ? `Only its owner may see this infrastructure. Ask ${shortOwner(owner)}.`
      : (doubt ?? 'It has no owner, so no user may see it.');
  }

  #ownerThrough(
    { entity, claim, placed }: InstanceLink,
    instance: ObjectRef,
    owner: string | undefined,
  ): string | undefined {
    if (owner) return responsibleOwnerOf(entity, { owner, claim });
    if (choseEntity(entity, claim)) return ownerOf(entity);
    // An instance elsewhere may have made the workloads of many teams.
    if (placed?.object.namespace !== instance.namespace) return undefined;
    return (
      this.workloads.components.readingOf(placed.object)?.owner ??
      (choseEntity(entity, placed.claim) ? ownerOf(entity) : undefined)
    );
  }
}
