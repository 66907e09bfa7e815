import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import type { Visibility } from '../../../ownership/Visibility';

/** Whether the caller may read an object, given the entity that it is attached to. */
export type MayRead = (entityRef: string | undefined) => boolean;

/** Decides which of other teams' objects a caller sees. */
export class Readable {
  constructor(private readonly visibility: Visibility) {}

  async among(
    credentials: BackstageCredentials,
    entityRefs: (string | undefined)[],
  ): Promise<MayRead> {
    if (entityRefs.length === 0) return () => false;
    const scope = await this.visibility.scopeOver(
      credentials,
      entityRefs.map(entityRef => ({ entityRef })),
    );
    // What has no entity may be about to be another team's.
    return entityRef => (entityRef ? scope.sees({ entityRef }) : scope.seesAll);
  }
}
