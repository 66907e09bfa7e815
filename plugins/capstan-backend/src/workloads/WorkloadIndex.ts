import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import type {
  ObjectRef,
  PlacementLink,
  SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  MirroredKind,
  MirrorService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  ComponentIndex,
  lookupOf,
  matchesLookup,
  mayClaim,
  namespaceKind,
  objectKey,
  ownerOf,
  recordedPlacements,
  SelectorCheck,
  workloadKinds,
  tenantOf,
  type Claim,
  type Declared,
  type RecordedPlacement,
  type Workload,
  type WorkloadSettings,
} from '@capstan-gitops/core';
import { isDeepStrictEqual } from 'node:util';
import { labelIndex, type Candidates, type Held } from './labelIndex';

/** A placement, with what the mirror holds of it. */
export interface Placed {
  object: ObjectRef;
  environment?: string;
  linkedBy: PlacementLink;
  /** Set when it is in another team's Namespace, and gives the entity nothing. */
  guest?: true;
  /** Absent when a selector finds it, or only the catalog remembers it. */
  claim?: Claim;
  /** Absent when only the catalog remembers the placement. */
  workload?: Workload;
}

export interface WorkloadChange {
  /** The workloads that changed in a way that can be seen. */
  objects: ObjectRef[];
  /** The Rollouts of which only the `resourceVersion` changed. */
  newVersions: ObjectRef[];
  /** The components whose claims changed. */
  entityRefs: Set<string>;
  /** Whether any annotation or label changed. */
  declarations: boolean;
}

/** This replica's live view of all workloads, grouped into components. */
export class WorkloadIndex {
  readonly components: ComponentIndex;
  readonly selectors: SelectorCheck;
  readonly #kinds = new Map<string, MirroredKind<Workload>>();
  readonly #namespaces?: MirroredKind<Declared>;
  readonly #listeners = new Set<(change: WorkloadChange) => void>();
  #pending?: {
    objects: Map<string, ObjectRef>;
    newVersions: ObjectRef[];
    declarations: boolean;
  };

  constructor(
    mirror: MirrorService,
    readonly settings: WorkloadSettings & { enabled: boolean },
  ) {
    this.components = new ComponentIndex(settings);
    this.selectors = new SelectorCheck(this.components, settings);
    if (!settings.enabled) return;
    this.#namespaces = this.#follow(mirror.watch(namespaceKind(settings)));
    for (const spec of workloadKinds(settings))
      this.#kinds.set(spec.kind, this.#follow(mirror.watch(spec)));
  }

  /** Returns the function that unsubscribes. */
  onChange(listener: (change: WorkloadChange) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** Unlike `onChange`, it passes over no version. The listener gets nothing for a removal. */
  onEachVersion(
    kind: string,
    listener: (object: ObjectRef, workload: Workload | undefined) => void,
  ): void {
    this.#kinds.get(kind)?.subscribe(({ cluster, before, after }) => {
      const { namespace, name } = (after ?? before)!;
      listener({ cluster, namespace, kind, name }, after);
    });
  }

  workload({
    cluster,
    namespace,
    kind,
    name,
  }: ObjectRef): Workload | undefined {
    return this.#kinds.get(kind)?.get(cluster, namespace, name);
  }

  *all(): Iterable<Held> {
    for (const [kind, mirrored] of this.#kinds) {
      for (const { cluster, object: workload } of mirrored.entries()) {
        yield {
          object: {
            cluster,
            namespace: workload.namespace,
            kind,
            name: workload.name,
          },
          workload,
        };
      }
    }
  }

  sourceOf({ cluster, namespace, kind }: ObjectRef): SourceState | undefined {
    return this.#kinds.get(kind)?.sourceOf(cluster, namespace);
  }

  namespaceSourceOf(object: ObjectRef): SourceState | undefined {
    return this.#namespaces?.sourceOf(object.cluster, object.namespace);
  }

  /** Whether what a workload inherits is known as it is now. */
  knowsNamespaceOf(object: ObjectRef): boolean {
    return (
      this.namespaceSourceOf(object)?.state === 'live' &&
      this.#namespaces?.get(object.cluster, '', object.namespace) !== undefined
    );
  }

  /** Every source that could hold a placement. */
  sources(): SourceState[] {
    return [...this.#kinds.values()].flatMap(kind => kind.sources());
  }

  /** Where an entity's selector may find more. The catalog keeps no record of what it finds. */
  unsearchedFor(entity: Entity): SourceState[] {
    const lookup = lookupOf(entity);
    if (!lookup) return [];
    const isInReach = ({ namespace }: SourceState) =>
      !namespace || (lookup.namespace ?? namespace) === namespace;
    return this.sources().filter(it => isUnread(it) && isInReach(it));
  }

  placementsOf(entity: Entity): Placed[] {
    return this.#place(entity, () => this.all());
  }

  /** A quicker `placementsOf` for many entities, valid until the next `await`. */
  placer(): (entity: Entity) => Placed[] {
    const candidates = labelIndex([...this.all()]);
    return entity => this.#place(entity, candidates);
  }

  /** While a cluster is unread, the catalog's record knows more than this replica does. */
  isBlind(): boolean {
    return [...this.sources(), ...(this.#namespaces?.sources() ?? [])].some(
      isUnread,
    );
  }

  /** Whose a name is, only the catalog's writer knows. So its record decides, as far as it goes. */
  #place(entity: Entity, candidates: Candidates): Placed[] {
    const entityRef = stringifyEntityRef(entity);
    const placements = new Map<string, Placed>();
    const add = (placed: Omit<Placed, 'workload'>) => {
      const key = objectKey(placed.object);
      const workload = this.workload(placed.object);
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
      const source = this.sourceOf(object);
      if (claim?.entityRef === (requested ?? entityRef))
        addClaim({ ...claim, entityRef, requested, tenant, guest, partner });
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

  /** The claims that are plainly the owner's need not wait for the catalog. */
  #unrecorded(entity: Entity, recorded: RecordedPlacement[]): Claim[] {
    const owner = ownerOf(entity);
    // A file of its own may name another team, and only the writer reads files.
    const isAtHome = ({ object, own }: Claim) =>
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
          !claim.follows &&
          mayClaim(this.settings.claims, owner, claim.object) &&
          (claim.own.owner ?? owner) === owner &&
          (tenant ? tenant === owner : isAtHome(claim))
        );
      });
  }

  /** Anyone can write a selector, so it finds nothing that is known to be someone else's. */
  *#lookUp(entity: Entity, candidates: Candidates): Iterable<ObjectRef> {
    const lookup = lookupOf(entity);
    if (!lookup) return;
    const owner = ownerOf(entity);
    for (const { object, workload } of candidates(lookup.selector)) {
      if (!matchesLookup(lookup, object, workload.declaration.labels)) continue;
      const isClaimed =
        this.components.claimBy(object)?.linkedBy === 'annotation';
      const isOwn =
        (this.components.readingOf(object)?.owner ?? owner) === owner;
      if (!isClaimed && isOwn && mayClaim(this.settings.claims, owner, object))
        yield object;
    }
  }

  #follow<T extends Declared>(kind: MirroredKind<T>): MirroredKind<T> {
    kind.subscribe(({ cluster, before, after }) => {
      const { namespace, name } = (after ?? before)!;
      const object = { cluster, namespace, kind: kind.spec.kind, name };
      if (!this.#pending) setImmediate(() => this.#notify());
      this.#pending ??= {
        objects: new Map(),
        newVersions: [],
        declarations: false,
      };
      if (hasOnlyNewVersion(before, after)) {
        this.#pending.newVersions.push(object);
        return;
      }
      this.#pending.objects.set(objectKey(object), object);
      if (isDeepStrictEqual(before?.declaration, after?.declaration)) return;
      this.#pending.declarations = true;
      this.components.set(object, after?.declaration);
    });
    return kind;
  }

  #notify(): void {
    const { objects, newVersions, declarations } = this.#pending!;
    this.#pending = undefined;
    const change = {
      objects: [...objects.values()],
      newVersions,
      entityRefs: this.components.takeChangedRefs(),
      declarations,
    };
    for (const listener of this.#listeners) listener(change);
  }
}

function hasOnlyNewVersion(
  before: Partial<Workload> | undefined,
  after: Partial<Workload> | undefined,
): boolean {
  if (!before?.rollout || !after?.rollout) return false;
  const { resourceVersion } = after.rollout;
  const rollout = { ...before.rollout, resourceVersion };
  return isDeepStrictEqual({ ...before, rollout }, after);
}

function isUnread(source: SourceState): boolean {
  return !source.listed && source.state !== 'not-installed';
}
