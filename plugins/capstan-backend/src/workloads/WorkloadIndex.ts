import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import type {
  ObjectRef,
  PlacementLink,
  SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { GraphService } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  lookupOf,
  matchesLookup,
  mayClaim,
  namespaceRefOf,
  objectKey,
  ownerOf,
  recordedPlacements,
  SelectorCheck,
  tenantOf,
  type ComponentIndex,
  type Claim,
  type RecordedPlacement,
  type Workload,
  type WorkloadSettings,
} from '@capstan-gitops/core';
import { labelIndex, type Candidates } from './labelIndex';
import { shownAs } from './primaries';

/** A placement, with what the mirror holds of it. */
export interface Placed {
  object: ObjectRef;
  environment?: string;
  linkedBy: PlacementLink;
  /** Set when it is in another team's Namespace. It is listed, and changes nothing on the entity. */
  guest?: true;
  /** Absent when a selector finds it, or only the catalog remembers it. */
  claim?: Claim;
  /** Absent when only the catalog remembers the placement. */
  workload?: Workload;
}

/** Finds an entity's placements in this replica's graph. */
export class WorkloadIndex {
  readonly components: ComponentIndex;
  readonly selectors: SelectorCheck;

  constructor(
    readonly graph: GraphService,
    readonly settings: WorkloadSettings & { enabled: boolean },
  ) {
    this.components = graph.components;
    this.selectors = new SelectorCheck(this.components, settings);
  }

  namespaceSourceOf(object: ObjectRef): SourceState | undefined {
    return this.graph.sourceOf(namespaceRefOf(object));
  }

  /** Whether what a workload inherits is known as it is now. */
  knowsNamespaceOf(object: ObjectRef): boolean {
    return (
      this.namespaceSourceOf(object)?.state === 'live' &&
      this.components.namespaceOf(object)?.declaration !== undefined
    );
  }

  /** Where an entity's selector may find more. The catalog keeps no record of what it finds. */
  unsearchedFor(entity: Entity): SourceState[] {
    const lookup = lookupOf(entity);
    if (!lookup) return [];
    const isInReach = ({ namespace }: SourceState) =>
      !namespace || (lookup.namespace ?? namespace) === namespace;
    return this.graph.sources().filter(it => isUnread(it) && isInReach(it));
  }

  placementsOf(entity: Entity): Placed[] {
    return this.#place(entity, () => this.graph.workloads());
  }

  /** A quicker `placementsOf` for many entities, valid until the next `await`. */
  placer(all = [...this.graph.workloads()]): (entity: Entity) => Placed[] {
    const candidates = labelIndex(all);
    return entity => this.#place(entity, candidates);
  }

  /** Only the catalog's writer resolves names, so the entity's `capstan/placements` comes first. */
  #place(entity: Entity, candidates: Candidates): Placed[] {
    const entityRef = stringifyEntityRef(entity);
    const placements = new Map<string, Placed>();
    const add = (placed: Omit<Placed, 'workload'>) => {
      // The catalog may have recorded a primary before it was known as one.
      if (this.graph.targetOf(placed.object)) return;
      const key = objectKey(placed.object);
      const workload = this.graph.workload(placed.object);
      if (!placements.has(key)) placements.set(key, { ...placed, workload });
    };
    const addClaim = (claim: Claim) => {
      const { object, linkedBy, environment, guest } = claim;
      add({ object, linkedBy, environment, guest, claim });
    };

    const recorded = recordedPlacements(entity);
    for (const record of recorded) {
      const {
        linkedBy,
        environment,
        requested,
        tenant,
        guest,
        partner,
        ...object
      } = record;
      const claim = this.components.claimBy(object);
      const source = this.graph.sourceOf(object);
      // Only the writer knows the name that an adopted workload keeps.
      const isAdopted = linkedBy === 'adoption' && claim?.linkedBy === linkedBy;
      if (claim && (isAdopted || claim.entityRef === (requested ?? entityRef)))
        addClaim({ ...claim, entityRef, requested, tenant, guest, partner });
      else if (this.#mayInherit(object, claim))
        add({ object, linkedBy, environment, guest });
      else if (!source || isUnread(source))
        add({ object, linkedBy, environment, guest });
    }
    for (const claim of this.#unrecorded(entity, recorded)) addClaim(claim);
    for (const object of this.#lookUp(entity, candidates)) {
      const tenant = this.components.inheritanceOf(object).traits.owner;
      add({
        object,
        linkedBy: 'selector',
        environment: this.components.readingOf(object)?.environment,
        guest: (tenant && tenant !== ownerOf(entity)) || undefined,
      });
    }
    return [...placements.values()];
  }

  /** Whether the writer may go by a delivering object that this replica cannot find. */
  #mayInherit(object: ObjectRef, claim: Claim | undefined): boolean {
    return claim?.linkedBy !== 'annotation' && this.graph.lacksDelivery(object);
  }

  /** New claims that are clearly the owner's are shown before the catalog has recorded them. */
  #unrecorded(entity: Entity, recorded: RecordedPlacement[]): Claim[] {
    const owner = ownerOf(entity);
    // The workload's catalog-info file may name another team, and only the writer reads files.
    const isInRecordedNamespace = ({ object, own }: Claim) =>
      !own.catalogUrl &&
      recorded.some(
        it =>
          !it.guest &&
          it.cluster === object.cluster &&
          it.namespace === object.namespace,
      );
    return this.components
      .claimsOn(stringifyEntityRef(entity))
      .filter(claim => {
        const tenant = tenantOf(claim);
        return (
          claim.linkedBy !== 'adoption' &&
          mayClaim(this.settings.claims, owner, claim.object) &&
          (claim.own.owner ?? owner) === owner &&
          (tenant ? tenant === owner : isInRecordedNamespace(claim))
        );
      });
  }

  /** Anyone can write a selector, so a selector never finds another team's workload. */
  *#lookUp(entity: Entity, candidates: Candidates): Iterable<ObjectRef> {
    const lookup = lookupOf(entity);
    if (!lookup) return;
    const owner = ownerOf(entity);
    for (const it of candidates(lookup.selector)) {
      if (!matchesLookup(lookup, it.object, it.declaration.labels)) continue;
      const object = shownAs(this.graph, it.object);
      const isClaimed =
        this.components.claimBy(object)?.linkedBy === 'annotation';
      const isOwn =
        (this.components.readingOf(object)?.owner ?? owner) === owner;
      if (!isClaimed && isOwn && mayClaim(this.settings.claims, owner, object))
        yield object;
    }
  }
}

function isUnread(source: SourceState): boolean {
  return !source.listed && source.state !== 'not-installed';
}
