import type {
  BackstageCredentials,
  PermissionsService,
} from '@backstage/backend-plugin-api';
import { parseEntityRef } from '@backstage/catalog-model';
import { NotAllowedError } from '@backstage/errors';
import { AuthorizeResult } from '@backstage/plugin-permission-common';
import type { Access } from '../http/Access';
import type { Visibility } from './Visibility';

/** Says which team an object, a problem or an operator belongs to. */
export interface Belonging {
  /** The entity whose tabs show the object. */
  entityRef?: string;
  /** The owner that the object names, and its Namespace's. */
  owners?: (string | undefined)[];
  /** A team that may see the object, which still counts as ownerless. */
  keeper?: string;
  /** Set when the object names a component that the catalog does not hold yet. */
  isClaiming?: boolean;
}

/** What one caller may see of other teams. */
export interface Sight {
  seesAll: boolean;
  sees(belonging: Belonging): boolean;
}

/** Keeps a request to the permission backend within its limit of 100 kB. */
const MAX_ASKED_BY_NAME = 100;

export interface SightsParts {
  access: Access;
  permissions: PermissionsService;
  visibility: Visibility;
}

function entityNamed(ref: string) {
  const { kind, ...metadata } = parseEntityRef(ref);
  return { apiVersion: '', kind, metadata };
}

/** Limits a page about many teams to what their entities' own tabs would show the caller. */
export class Sights {
  constructor(private readonly parts: SightsParts) {}

  /** The scope is valid only for the given objects. */
  async among(
    credentials: BackstageCredentials,
    objects: Belonging[],
  ): Promise<Sight> {
    const { access, visibility } = this.parts;
    const [groups = [], rights] = await Promise.all([
      access.ownershipOf(credentials),
      // A caller who may read no entity still sees their own team's objects.
      visibility.rightsOf(credentials).catch(error => {
        if (error instanceof NotAllowedError) return undefined;
        throw error;
      }),
    ]);
    const { readsAll = false, readsUncatalogued = false } = rights ?? {};
    const refs = [...new Set(objects.flatMap(it => it.entityRef ?? []))];
    let readable: Set<string> | undefined;
    if (rights && !readsAll && refs.length > 0) {
      readable = await (refs.length > MAX_ASKED_BY_NAME
        ? visibility.readableAmong(refs.map(entityNamed), credentials, rights)
        : this.#askByName(credentials, refs));
    }
    return {
      seesAll: readsAll && readsUncatalogued,
      sees({ entityRef, owners = [], keeper, isClaiming }) {
        if ([...owners, keeper].some(it => it && groups.includes(it)))
          return true;
        if (entityRef) return readsAll || Boolean(readable?.has(entityRef));
        const isOwnerless = !isClaiming && !owners.some(Boolean);
        return readsUncatalogued && (readsAll || isOwnerless);
      },
    };
  }

  async #askByName(credentials: BackstageCredentials, refs: string[]) {
    const { permissions, visibility } = this.parts;
    const needed = visibility.permissionsToRead(credentials);
    const queries = refs.flatMap(resourceRef =>
      needed.map(permission => ({ permission, resourceRef })),
    );
    const decisions = await permissions.authorize(queries, { credentials });
    const allowed = new Set(refs);
    for (const [index, { result }] of decisions.entries()) {
      if (result !== AuthorizeResult.ALLOW)
        allowed.delete(queries[index].resourceRef);
    }
    return allowed;
  }
}
