import { stringifyEntityRef } from '@backstage/catalog-model';
import {
  ANNOTATION_INSTANCES,
  type Health,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  packagesNeeded,
  type Composed,
  type InstanceKind,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  getOrCreate,
  InstalledPackages,
  kindId,
  objectKey,
  ownerOf,
  recordedInstances,
  sortedSet,
  type CountedInstance,
  type CrdUser,
} from '@capstan-gitops/core';
import { CatalogCache } from '../../ownership/CatalogCache';
import { IdleCache } from '../../ownership/IdleCache';
import {
  annotationField,
  hasAnnotation,
  readCatalog,
} from '../../ownership/readCatalog';
import type { SharedServices } from '../../services/SharedServices';

type Holder = Pick<CrdUser, 'entityRef' | 'owner'>;

/** An instance of a definition. A claim stands for its composite too. */
export interface ComposedInstance extends CountedInstance {
  uid: string;
  /** The entity that has it, or has the instance in which it is nested. */
  holder?: Holder;
}

/** Counts the instances of definitions, and finds the entity and the packages of each. */
export class ComposedUsage {
  readonly #holders = new IdleCache<CatalogCache<Map<string, Holder>>>();
  /** Each takes a walk of a tree. */
  readonly #healths = new IdleCache<Map<string, Health>>();

  constructor(private readonly services: SharedServices) {
    services.infrastructure.onChange(({ trees, clusters }) => {
      if (clusters.length > 0) this.#healths.clear();
      for (const it of trees) this.#healths.peek()?.delete(objectKey(it));
    });
  }

  async instances(
    isWanted: (kind: InstanceKind) => boolean = () => true,
  ): Promise<ComposedInstance[]> {
    const { infrastructure } = this.services;
    const kinds = () =>
      infrastructure.instanceKinds().filter(it => isWanted(it.defined));
    if (kinds().length === 0) return [];
    const holders = await this.#holders
      .get(() => new CatalogCache(it => it.size))
      .get(() => this.#readHolders());

    const counted = new Map<string, ComposedInstance>();
    for (const { defined, mirrored } of kinds()) {
      const { cluster, group, kind } = defined;
      for (const { object: found } of mirrored.entries()) {
        const { namespace, name } = found;
        const own = {
          object: { cluster, group, kind, namespace, name },
          found,
        };
        const above = infrastructure.ancestorsOf(own);
        const claim = above[0]?.found.role === 'claim' ? above[0] : undefined;
        const { object, found: shown } = claim ?? own;
        const root = (above.at(-1) ?? own).object;
        const entry = getOrCreate(counted, objectKey(object), () => {
          const health = this.#healthOf(object);
          return {
            uid: shown.uid,
            crd: kindId(infrastructure.instanceKindOf(object) ?? defined),
            cluster,
            namespace: root.namespace,
            health,
            notReady: health === 'degraded',
            holder: holders.get(objectKey(root)),
          };
        });
        entry.packages = sortedSet([
          ...(entry.packages ?? []),
          ...this.#packagesOf(own, defined),
        ]);
      }
    }
    return [...counted.values()];
  }

  #healthOf(object: Required<ObjectRef>): Health {
    const healths = this.#healths.get(() => new Map());
    return getOrCreate(healths, objectKey(object), () => {
      const tree = this.services.infrastructure.tree(object);
      return tree && !tree.stale ? tree.health : 'unknown';
    });
  }

  /** The ids of the packages that define it, compose it or serve its parts. */
  #packagesOf({ found }: Composed, defined: InstanceKind): string[] {
    const cluster = this.services.operators.cluster(defined.cluster);
    const packages = cluster && InstalledPackages.in(cluster.evidence());
    if (!packages?.all.length || !found.instance) return [];
    const { parts, search, composition } = found.instance;
    return [
      ...packages.ofDefinition(defined.definition),
      ...packages.ofComposition(composition),
      ...[...parts, ...(search?.kinds ?? [])].flatMap(kind =>
        packagesNeeded(cluster!, { kind }),
      ),
    ].map(it => it.operator.id);
  }

  async #readHolders(): Promise<Map<string, Holder>> {
    const entities = await readCatalog(
      this.services,
      {
        kind: ['component', 'resource'],
        ...hasAnnotation(ANNOTATION_INSTANCES),
      },
      [annotationField(ANNOTATION_INSTANCES), 'spec.owner'],
    );
    return new Map(
      entities.flatMap(entity => {
        const entityRef = stringifyEntityRef(entity);
        const holder = { entityRef, owner: ownerOf(entity) };
        return recordedInstances(entity)
          .filter(it => !it.guest)
          .map(it => [objectKey(it.object), holder] as const);
      }),
    );
  }
}

/** The entities that hold the instances. */
export function holdersOf(instances: ComposedInstance[]): CrdUser[] {
  const held = instances.filter(it => it.holder);
  return Array.from(
    Map.groupBy(held, it => it.holder!.entityRef).values(),
    own => ({ ...own[0].holder!, instances: own, recordedCrds: [] }),
  );
}
