import {
  ANNOTATION_LOCATION,
  ANNOTATION_ORIGIN_LOCATION,
  stringifyEntityRef,
  type Entity,
} from '@backstage/catalog-model';
import {
  ANNOTATION_INSTANCES,
  ANNOTATION_MICROFRONTENDS,
  ANNOTATION_OPERATOR,
  ANNOTATION_PLACEMENTS,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { byKeys, ORIGIN, STOCK } from '@capstan-gitops/core';
import { isDeepStrictEqual } from 'node:util';
import { CatalogCache } from '../../ownership/CatalogCache';
import { IdleCache } from '../../ownership/IdleCache';
import {
  annotationField,
  queryCatalog,
  readCatalog,
  type CatalogQuery,
  type CatalogServices,
} from '../../ownership/readCatalog';

const LOOKUPS = [STOCK.id, STOCK.labelSelector];
/** Operators and microfrontends have pages that say where they run. */
const SIGNS_OF_LIFE = [
  ANNOTATION_PLACEMENTS,
  ANNOTATION_OPERATOR,
  ANNOTATION_MICROFRONTENDS,
];

const has = (key: string) =>
  ({ [annotationField(key)]: { $exists: true } }) as CatalogQuery;

const UNPLACED_SERVICES: CatalogQuery[] = [
  { kind: 'component' },
  { $any: [{ 'spec.type': 'service' }, ...LOOKUPS.map(has)] },
  { $not: { $any: SIGNS_OF_LIFE.map(has) } },
  // Nobody has said that a component which only an instance makes should have a workload.
  {
    $not: {
      $all: [
        has(ANNOTATION_INSTANCES),
        {
          [annotationField(ANNOTATION_ORIGIN_LOCATION)]: ORIGIN,
        } as CatalogQuery,
      ],
    },
  },
];

/** What coverage needs of the catalog besides the placements. */
export interface Registered {
  /** The Components that should run, and have no recorded placement. A selector may yet find some. */
  services: Entity[];
  serviceRefs: string[];
  /** The refs of all Groups. */
  groups: Set<string>;
}

class Snapshot {
  readonly cache = new CatalogCache<Registered>(
    it => it.services.length + it.groups.size,
  );
  readonly otherOwners = new CatalogCache<string[]>();
  last?: Registered;
}

/** Reads services and owners from the catalog, and frees them when nobody asks. */
export class Registrations {
  readonly #snapshot = new IdleCache<Snapshot>();

  constructor(
    private readonly parts: CatalogServices,
    private readonly onChange: () => void,
  ) {}

  read(): Promise<Registered> {
    const snapshot = this.#snapshot.get(() => new Snapshot());
    return snapshot.cache.get(() => this.#load(snapshot));
  }

  /** Reads the catalog again, unless the last read is recent or has been freed. */
  async refresh(): Promise<void> {
    const snapshot = this.#snapshot.peek();
    await snapshot?.cache.get(() => this.#load(snapshot));
  }

  /** Those of the refs that are in the catalog. For owners that are not Groups, since a catalog has too many Users to read. */
  existing(entityRefs: string[]): Promise<string[]> {
    const { auth, catalog } = this.parts;
    const { otherOwners } = this.#snapshot.get(() => new Snapshot());
    return otherOwners.get(async () => {
      if (entityRefs.length === 0) return [];
      const { items } = await catalog.getEntitiesByRefs(
        { entityRefs, fields: ['kind'] },
        { credentials: await auth.getOwnServiceCredentials() },
      );
      return entityRefs.filter((_, at) => items[at]);
    }, entityRefs.join());
  }

  async #load(snapshot: Snapshot): Promise<Registered> {
    const [services, groups] = await Promise.all([
      queryCatalog(this.parts, { $all: UNPLACED_SERVICES }, [
        'spec.owner',
        ...[ANNOTATION_LOCATION, ...LOOKUPS].map(annotationField),
      ]),
      readCatalog(this.parts, { kind: 'group' }),
    ]);
    services.sort(byKeys(it => [it.metadata.name, stringifyEntityRef(it)]));
    const read = {
      services,
      serviceRefs: services.map(stringifyEntityRef),
      groups: new Set(groups.map(stringifyEntityRef)),
    };
    const { last } = snapshot;
    if (last && isDeepStrictEqual(read, last)) return last;
    snapshot.last = read;
    if (last) this.onChange();
    return read;
  }
}
