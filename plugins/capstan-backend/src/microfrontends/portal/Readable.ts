import type {
  BackstageCredentials,
  PermissionsService,
} from '@backstage/backend-plugin-api';
import { catalogEntityReadPermission } from '@backstage/plugin-catalog-common/alpha';
import { AuthorizeResult } from '@backstage/plugin-permission-common';
import { capstanEntityReadPermission } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Access } from '../../http/Access';
import type { Visibility } from '../../roster/Visibility';

/** Whether the caller may read an object, given the entity that it is attached to. */
export type MayRead = (entityRef: string | undefined) => boolean;

/** Keeps a request to the permission backend within its limit of 100 kB. */
const BATCH = 100;

export interface ReadableParts {
  access: Access;
  permissions: PermissionsService;
  visibility: Visibility;
}

/** Decides which of other teams' objects a caller sees. */
export class Readable {
  constructor(private readonly parts: ReadableParts) {}

  async among(
    credentials: BackstageCredentials,
    entityRefs: (string | undefined)[],
  ): Promise<MayRead> {
    if (entityRefs.length === 0) return () => false;
    const { access, permissions, visibility } = this.parts;
    const rights = await visibility.rightsOf(credentials);
    if (rights.readsAll) return ref => Boolean(ref) || rights.readsUncatalogued;

    const needed = access.isService(credentials)
      ? [capstanEntityReadPermission]
      : [capstanEntityReadPermission, catalogEntityReadPermission];
    const refs = [...new Set(entityRefs.flatMap(ref => ref ?? []))];
    const allowed = new Set<string | undefined>(refs);
    for (let start = 0; start < refs.length; start += BATCH) {
      const queries = refs
        .slice(start, start + BATCH)
        .flatMap(resourceRef =>
          needed.map(permission => ({ permission, resourceRef })),
        );
      const decisions = await permissions.authorize(queries, { credentials });
      for (const [index, { result }] of decisions.entries()) {
        if (result !== AuthorizeResult.ALLOW)
          allowed.delete(queries[index].resourceRef);
      }
    }
    return ref => allowed.has(ref);
  }
}
