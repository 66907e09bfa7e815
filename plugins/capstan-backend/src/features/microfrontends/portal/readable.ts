import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import type { Visibility } from '../../../ownership/Visibility';

/** Whether the caller may read an object, given the entity that it is attached to. */
export type MayRead = (entityRef: string | undefined) => boolean;

/** Decides which of other teams' objects a caller sees. */
export async function readableAmong(
  visibility: Visibility,
  credentials: BackstageCredentials,
  entityRefs: (string | undefined)[],
): Promise<MayRead> {
  if (entityRefs.length === 0) return () => false;
  const scope = await visibility.scopeOver(
    credentials,
    entityRefs.map(entityRef => ({ entityRef })),
  );
  // An object without an entity may turn out to be another team's.
  return entityRef => (entityRef ? scope.sees({ entityRef }) : scope.seesAll);
}
