import type {
  BackstageCredentials,
  PermissionsService,
} from '@backstage/backend-plugin-api';
import type { QueryEntitiesRequest } from '@backstage/catalog-client';
import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import { NotAllowedError } from '@backstage/errors';
import { catalogEntityReadPermission } from '@backstage/plugin-catalog-common/alpha';
import type { CatalogService } from '@backstage/plugin-catalog-node';
import {
  AuthorizeResult,
  type PolicyDecision,
} from '@backstage/plugin-permission-common';
import {
  capstanEntityReadPermission,
  capstanUncataloguedReadPermission,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Access } from '../http/Access';
import { CatalogCache } from './CatalogCache';
import { toCatalogQuery } from './catalogQuery';
import { teamAmong, type OwnershipIndex, type Row } from './OwnershipIndex';
import { REF_FIELDS } from './readCatalog';

/** A row that the caller may see, and the entity that gives the right. */
export interface VisibleRow {
  row: Row;
  entity?: Row['entities'][number];
}

interface Rights {
  /** The policy's decisions on reading entities' live data and, for a user, the entities themselves. */
  decisions: PolicyDecision[];
  readsAll: boolean;
  readsUncatalogued: boolean;
}

const PAGE_SIZE = 5_000;
/** Keeps a request to the permission backend within its limit of 100 kB. */
const AUTHORIZE_BATCH = 200;

const isAllow = ({ result }: { result: AuthorizeResult }) =>
  result === AuthorizeResult.ALLOW;
const isDeny = ({ result }: PolicyDecision) => result === AuthorizeResult.DENY;

/** Filters workloads for a caller, with one decision of the permission policy and not one for each entity. */
export class Visibility {
  /** Callers with the same decisions share an entry, and a change of groups or policy misses it. */
  readonly #readable = new WeakMap<
    readonly Entity[],
    CatalogCache<Set<string>>
  >();

  constructor(
    private readonly access: Access,
    private readonly ownership: OwnershipIndex,
    private readonly permissions: PermissionsService,
    private readonly catalog: CatalogService,
  ) {}

  /** What a caller needs on an entity to see its live data. */
  permissionsToRead(credentials: BackstageCredentials) {
    return this.access.isService(credentials)
      ? [capstanEntityReadPermission]
      : [capstanEntityReadPermission, catalogEntityReadPermission];
  }

  /** Refuses a caller who may see nothing at all, since an empty list would mislead. */
  async rightsOf(credentials: BackstageCredentials): Promise<Rights> {
    const needed = this.permissionsToRead(credentials);
    const [decisions, readsUncatalogued] = await Promise.all([
      this.permissions.authorizeConditional(
        needed.map(permission => ({ permission })),
        { credentials },
      ),
      this.access.allows(credentials, {
        permission: capstanUncataloguedReadPermission,
      }),
    ]);
    const denied = needed.find((_, index) => isDeny(decisions[index]));
    if (denied && !readsUncatalogued)
      throw new NotAllowedError(`You lack the permission ${denied.name}`);
    return { decisions, readsAll: decisions.every(isAllow), readsUncatalogued };
  }

  async rowsFor(
    credentials: BackstageCredentials,
    rights: Rights,
  ): Promise<VisibleRow[]> {
    const { readsAll, readsUncatalogued } = rights;
    const { rows, entities } = await this.ownership.read();
    const readable = await this.readableAmong(entities, credentials, rights);
    const mine =
      readsAll && readsUncatalogued
        ? undefined
        : await this.access.ownershipOf(credentials);
    const view = (row: Row): VisibleRow | undefined => {
      const entity = row.entities.find(({ ref }) => readable?.has(ref) ?? true);
      if (entity) return { row, entity };
      // A workload that names a component is not ownerless, though it has no entity yet.
      const isOpen =
        row.entities.length === 0 &&
        readsUncatalogued &&
        (readsAll || !row.isClaiming);
      return isOpen || teamAmong(mine, row) ? { row } : undefined;
    };
    const visible: VisibleRow[] = [];
    for (const row of rows.values()) {
      const seen = view(row);
      if (seen && !(row.borrower && view(row.borrower))) visible.push(seen);
    }
    return visible;
  }

  /** The refs that the caller may read among some entities, or nothing if the caller may read all. */
  async readableAmong(
    entities: readonly Entity[],
    credentials: BackstageCredentials,
    { decisions, readsAll }: Rights,
  ): Promise<Set<string> | undefined> {
    if (readsAll) return undefined;
    if (decisions.some(isDeny)) return new Set();
    const cache =
      this.#readable.get(entities) ??
      new CatalogCache<Set<string>>(() => entities.length);
    this.#readable.set(entities, cache);
    const key = JSON.stringify(
      decisions.map(it => ('conditions' in it ? it.conditions : it.result)),
    );
    return cache.get(
      () => this.#load(credentials, decisions[0], entities),
      key,
    );
  }

  async #load(
    credentials: BackstageCredentials,
    decision: PolicyDecision,
    entities: readonly Entity[],
  ): Promise<Set<string>> {
    const isConditional = decision.result === AuthorizeResult.CONDITIONAL;
    const query = isConditional
      ? toCatalogQuery(decision.conditions)
      : undefined;
    const placed = new Set(entities.map(stringifyEntityRef));
    const refs: string[] = [];
    // The catalog applies its own read permission to the caller's query.
    const page = { fields: REF_FIELDS, limit: PAGE_SIZE };
    let request: QueryEntitiesRequest | undefined = { ...page, query };
    while (request) {
      const { items, pageInfo } = await this.catalog.queryEntities(request, {
        credentials,
      });
      refs.push(...items.map(stringifyEntityRef).filter(it => placed.has(it)));
      const cursor: string | undefined = pageInfo.nextCursor;
      request = cursor ? { ...page, cursor } : undefined;
    }
    return new Set(
      isConditional && !query
        ? await this.#authorizeEach(credentials, refs)
        : refs,
    );
  }

  async #authorizeEach(credentials: BackstageCredentials, refs: string[]) {
    const permission = capstanEntityReadPermission;
    const allowed: string[] = [];
    for (let start = 0; start < refs.length; start += AUTHORIZE_BATCH) {
      const batch = refs.slice(start, start + AUTHORIZE_BATCH);
      const decisions = await this.permissions.authorize(
        batch.map(resourceRef => ({ permission, resourceRef })),
        { credentials },
      );
      allowed.push(...batch.filter((_, index) => isAllow(decisions[index])));
    }
    return allowed;
  }
}
