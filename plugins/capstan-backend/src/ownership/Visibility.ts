import type {
  BackstageCredentials,
  PermissionsService,
} from '@backstage/backend-plugin-api';
import type { QueryEntitiesRequest } from '@backstage/catalog-client';
import { stringifyEntityRef } from '@backstage/catalog-model';
import { NotAllowedError } from '@backstage/errors';
import { catalogEntityReadPermission } from '@backstage/plugin-catalog-common/alpha';
import type { CatalogService } from '@backstage/plugin-catalog-node';
import {
  AuthorizeResult,
  type PermissionCondition,
  type PermissionCriteria,
  type PolicyDecision,
  type ResourcePermission,
} from '@backstage/plugin-permission-common';
import {
  capstanEntityReadPermission,
  capstanUncataloguedReadPermission,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { listAt } from '@capstan-gitops/core';
import type { Access } from '../http/Access';
import { CatalogCache } from './CatalogCache';
import {
  teamAmong,
  type OwnershipIndex,
  type Row,
  type Rows,
} from './OwnershipIndex';
import { REF_FIELDS, type CatalogQuery } from './readCatalog';

/** A row that the caller may see, and the entity that gives the right. */
export interface VisibleRow {
  row: Row;
  entity?: Row['entities'][number];
}

/** Says which team an object, a problem or an operator belongs to. */
export interface Ownership {
  /** The entity whose tabs show the object. */
  entityRef?: string;
  /** The owner that the object names, and its Namespace's. */
  owners?: (string | undefined)[];
  /** A team that may see the object, which still counts as ownerless. */
  maintainer?: string;
  /** Set when the object names a component that the catalog does not hold yet. */
  isClaiming?: boolean;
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
/** For more entities than this, one query of the catalog is cheaper. */
const MAX_ASKED_BY_NAME = 100;

const isAllow = ({ result }: { result: AuthorizeResult }) =>
  result === AuthorizeResult.ALLOW;
const isDeny = ({ result }: PolicyDecision) => result === AuthorizeResult.DENY;

/**
 * Limits a page about many teams to what their entities' own tabs would show the
 * caller. It needs one decision of the permission policy, not one for each entity.
 */
export class Visibility {
  /** Callers with the same decisions share an entry, and a change of groups or policy misses it. */
  readonly #readable = new WeakMap<
    readonly string[],
    CatalogCache<Set<string>>
  >();

  constructor(
    private readonly access: Access,
    private readonly ownership: OwnershipIndex,
    private readonly permissions: PermissionsService,
    private readonly catalog: CatalogService,
  ) {}

  /** What a caller needs on an entity to see its live data. */
  #permissionsToRead(credentials: BackstageCredentials) {
    return this.access.isService(credentials)
      ? [capstanEntityReadPermission]
      : [capstanEntityReadPermission, catalogEntityReadPermission];
  }

  /** Refuses a caller who may see nothing at all, since an empty list would mislead. */
  async rightsOf(credentials: BackstageCredentials): Promise<Rights> {
    const needed = this.#permissionsToRead(credentials);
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
    const all = await this.ownership.read();
    const view = await this.viewOf(all, credentials, rights);
    const visible: VisibleRow[] = [];
    for (const row of all.rows.values()) {
      const seen = !row.target && view(row);
      if (seen && !(row.borrower && view(row.borrower))) visible.push(seen);
    }
    return visible;
  }

  /** Gives the function that says whether, and through which entity, the caller sees one of these rows. */
  async viewOf(
    { entityRefs }: Rows,
    credentials: BackstageCredentials,
    rights: Rights,
  ) {
    const { readsAll, readsUncatalogued } = rights;
    const readable = await this.readableAmong(entityRefs, credentials, rights);
    const mine =
      readsAll && readsUncatalogued
        ? undefined
        : await this.access.ownershipOf(credentials);
    return function view(row: Row): VisibleRow | undefined {
      if (row.target) return view(row.target) && { row };
      const entity = row.entities.find(({ ref }) => readable?.has(ref) ?? true);
      if (entity) return { row, entity };
      // A workload that names a component is not ownerless, though it has no entity yet.
      const isOpen =
        row.entities.length === 0 &&
        readsUncatalogued &&
        (readsAll || !row.isClaiming);
      return isOpen || teamAmong(mine, row) ? { row } : undefined;
    };
  }

  /** What one caller may see of other teams. It is valid only for the given objects. */
  async scopeOver(credentials: BackstageCredentials, objects: Ownership[]) {
    const [groups = [], rights] = await Promise.all([
      this.access.ownershipOf(credentials),
      // A caller who may read no entity still sees their own team's objects.
      this.rightsOf(credentials).catch(error => {
        if (error instanceof NotAllowedError) return undefined;
        throw error;
      }),
    ]);
    const { readsAll = false, readsUncatalogued = false } = rights ?? {};
    const refs = [...new Set(objects.flatMap(it => it.entityRef ?? []))];
    let readable: Set<string> | undefined;
    if (rights && !readsAll && refs.length > 0) {
      const needed = this.#permissionsToRead(credentials);
      readable = await (refs.length > MAX_ASKED_BY_NAME
        ? this.readableAmong(refs, credentials, rights)
        : this.#authorizeEach(credentials, refs, needed));
    }
    return {
      seesAll: readsAll && readsUncatalogued,
      sees({ entityRef, owners = [], maintainer, isClaiming }: Ownership) {
        if ([...owners, maintainer].some(it => it && groups.includes(it)))
          return true;
        if (entityRef) return readsAll || Boolean(readable?.has(entityRef));
        const isOwnerless = !isClaiming && !owners.some(Boolean);
        return readsUncatalogued && (readsAll || isOwnerless);
      },
    };
  }

  /** The refs that the caller may read among some entities, or nothing if the caller may read all. */
  async readableAmong(
    entityRefs: readonly string[],
    credentials: BackstageCredentials,
    { decisions, readsAll }: Rights,
  ): Promise<Set<string> | undefined> {
    if (readsAll) return undefined;
    if (decisions.some(isDeny)) return new Set();
    const cache =
      this.#readable.get(entityRefs) ??
      new CatalogCache<Set<string>>(() => entityRefs.length);
    this.#readable.set(entityRefs, cache);
    const key = JSON.stringify(
      decisions.map(it => ('conditions' in it ? it.conditions : it.result)),
    );
    return cache.get(
      () => this.#load(credentials, decisions[0], entityRefs),
      key,
    );
  }

  async #load(
    credentials: BackstageCredentials,
    decision: PolicyDecision,
    entityRefs: readonly string[],
  ): Promise<Set<string>> {
    const isConditional = decision.result === AuthorizeResult.CONDITIONAL;
    const query = isConditional
      ? toCatalogQuery(decision.conditions)
      : undefined;
    const placed = new Set(entityRefs);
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
    return isConditional && !query
      ? this.#authorizeEach(credentials, refs, [capstanEntityReadPermission])
      : new Set(refs);
  }

  async #authorizeEach(
    credentials: BackstageCredentials,
    refs: string[],
    needed: ResourcePermission[],
  ): Promise<Set<string>> {
    const allowed = new Set(refs);
    const queries = refs.flatMap(resourceRef =>
      needed.map(permission => ({ permission, resourceRef })),
    );
    for (let start = 0; start < queries.length; start += AUTHORIZE_BATCH) {
      const batch = queries.slice(start, start + AUTHORIZE_BATCH);
      const decisions = await this.permissions.authorize(batch, {
        credentials,
      });
      for (const [at, { resourceRef }] of batch.entries())
        if (!isAllow(decisions[at])) allowed.delete(resourceRef);
    }
    return allowed;
  }
}

function each(list: PermissionCriteria<PermissionCondition>[]) {
  const queries = list.map(toCatalogQuery);
  return queries.every(query => query !== undefined) ? queries : undefined;
}

/** A policy's conditions as a query of the catalog, or nothing if they use another rule. */
function toCatalogQuery(
  criteria: PermissionCriteria<PermissionCondition>,
): CatalogQuery | undefined {
  if ('allOf' in criteria) {
    const $all = each(criteria.allOf);
    return $all && { $all };
  }
  if ('anyOf' in criteria) {
    const $any = each(criteria.anyOf);
    return $any && { $any };
  }
  if ('not' in criteria) {
    const $not = toCatalogQuery(criteria.not);
    return $not === undefined ? undefined : { $not };
  }
  const values = (name: string) => listAt(criteria.params, name).map(String);
  if (criteria.rule === 'IS_ENTITY_OWNER' && values('claims').length > 0)
    return { 'relations.ownedBy': { $in: values('claims') } };
  if (criteria.rule === 'IS_ENTITY_KIND' && values('kinds').length > 0)
    return { kind: { $in: values('kinds') } };
  return undefined;
}
