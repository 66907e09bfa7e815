import type { AuthService } from '@backstage/backend-plugin-api';
import { CATALOG_FILTER_EXISTS } from '@backstage/catalog-client';
import {
  ANNOTATION_LOCATION,
  stringifyEntityRef,
  type Entity,
} from '@backstage/catalog-model';
import { ServiceUnavailableError, toError } from '@backstage/errors';
import type { CatalogService } from '@backstage/plugin-catalog-node';
import {
  ANNOTATION_DERIVED,
  ANNOTATION_PLACEMENTS,
  type ObjectRef,
  type PlacementLink,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { MirrorService } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  compareText,
  namesakeGroupOf,
  objectKey,
  ownerOf,
  stewardOf,
} from '@capstan-gitops/core';
import { isDeepStrictEqual } from 'node:util';
import { borrowedBy } from '../workloads/borrowedBy';
import { Recent } from './Recent';
import type { WorkloadIndex } from '../workloads/WorkloadIndex';

/** The slow-changing facts of one workload. Its status is read from the mirror when needed. */
export interface Row {
  object: ObjectRef;
  environment?: string;
  /** Its own owner, else its Namespace's. */
  owner?: string;
  /** Its Namespace's owner, or the Group that would be by its name. */
  tenant?: string;
  /** Those that it is a placement of. The one that it claims comes first. */
  entities: {
    ref: string;
    owner?: string;
    /** Who answers for the workload, as a placement of this entity. */
    steward?: string;
    linkedBy: PlacementLink;
    guest?: true;
  }[];
  /** Whether it names a component, which the catalog may not hold yet. */
  isClaiming: boolean;
  /** The Rollout that borrows its pod template. */
  borrower?: Row;
}

export interface Rows {
  /** By key, in the order of their names. */
  rows: ReadonlyMap<string, Row>;
  /** The entities that can have placements. Another array means other content. */
  entities: readonly Entity[];
}

const LINKING = [
  ANNOTATION_PLACEMENTS,
  'backstage.io/kubernetes-id',
  'backstage.io/kubernetes-label-selector',
];
const READ = [
  ...LINKING,
  ANNOTATION_DERIVED,
  ANNOTATION_LOCATION,
  'backstage.io/kubernetes-namespace',
];
const fieldOf = (annotation: string) => `metadata.annotations.${annotation}`;

/** The caller's team that a workload belongs to, by its own word or its Namespace's. */
export function teamAmong(
  ownershipRefs: string[] | undefined,
  { owner, tenant }: Row,
): string | undefined {
  return [owner, tenant].find(team => team && ownershipRefs?.includes(team));
}

export const REF_FIELDS = ['kind', 'metadata.namespace', 'metadata.name'];

/** Which entities each workload of the fleet belongs to. It is the same for every caller. */
export class OwnershipIndex {
  readonly #recent = new Recent<Entity[]>();
  readonly #listeners: (() => void)[] = [];
  #entities: Entity[] = [];
  #built?: Rows;

  constructor(
    mirror: MirrorService,
    private readonly workloads: WorkloadIndex,
    private readonly catalog: CatalogService,
    private readonly auth: AuthService,
  ) {
    workloads.onChange(({ declarations }) => {
      if (declarations) this.#built = undefined;
    });
    mirror.onSourcesChange(() => {
      this.#built = undefined;
    });
  }

  /** Calls the listener when a read finds that the catalog has changed. */
  onChange(listener: () => void): void {
    this.#listeners.push(listener);
  }

  async read(): Promise<Rows> {
    await this.refresh();
    this.#built ??= this.#build(this.#entities);
    return this.#built;
  }

  async refresh(): Promise<void> {
    await this.#recent.get(() => this.#load(), this.#entities.length);
  }

  async #load(): Promise<Entity[]> {
    const { items } = await this.catalog
      .getEntities(
        {
          filter: LINKING.map(key => ({
            [fieldOf(key)]: CATALOG_FILTER_EXISTS,
          })),
          fields: [...REF_FIELDS, 'spec.owner', ...READ.map(fieldOf)],
        },
        { credentials: await this.auth.getOwnServiceCredentials() },
      )
      .catch(error => {
        throw new ServiceUnavailableError(
          `The catalog could not be read: ${toError(error).message}`,
        );
      });
    if (!isDeepStrictEqual(items, this.#entities)) {
      this.#entities = items;
      this.#built = undefined;
      for (const listener of this.#listeners) listener();
    }
    return this.#entities;
  }

  #build(entities: Entity[]): Rows {
    const { workloads } = this;
    const rows = new Map<string, Row>();
    const rowOf = (object: ObjectRef): Row => {
      const key = objectKey(object);
      const reading = workloads.components.readingOf(object);
      const inherited = workloads.components.inheritanceOf(object).traits;
      const row = rows.get(key) ?? {
        object,
        environment: reading?.environment,
        owner: reading?.owner,
        tenant:
          inherited.owner ??
          (reading?.owner
            ? undefined
            : namesakeGroupOf({ object, inherited }, workloads.settings)),
        entities: [],
        isClaiming: workloads.components.claimBy(object) !== undefined,
      };
      rows.set(key, row);
      return row;
    };

    const placementsOf = workloads.placer();
    for (const entity of entities) {
      const ref = stringifyEntityRef(entity);
      const owner = ownerOf(entity);
      for (const placed of placementsOf(entity)) {
        const { object, environment, linkedBy, guest, claim } = placed;
        if (object.kind === 'Service') continue;
        const row = rowOf(object);
        row.environment = environment ?? row.environment;
        row.tenant ??= claim?.tenant;
        const insert = linkedBy === 'selector' ? 'push' : 'unshift';
        const steward = stewardOf(entity, {
          owner: row.owner ?? claim?.tenant,
          claim,
        });
        row.entities[insert]({ ref, owner, steward, linkedBy, guest });
      }
    }
    for (const held of workloads.all()) {
      if (held.object.kind === 'Service') continue;
      const row = rowOf(held.object);
      const borrowed = borrowedBy(held);
      if (borrowed && workloads.workload(borrowed)?.status.health)
        rowOf(borrowed).borrower = row;
    }
    const sorted = [...rows].sort(
      ([keyA, a], [keyB, b]) =>
        compareText(a.object.name, b.object.name) || compareText(keyA, keyB),
    );
    return { rows: new Map(sorted), entities };
  }
}
