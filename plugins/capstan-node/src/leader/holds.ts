import type { RemovalHold } from '@capstan-gitops/backstage-plugin-capstan-common';

/**
 * Where, under the catalog's API, its module tells Capstan's backend of holds.
 * The two have databases of their own, and may be different processes.
 *
 * @public
 */
export const CATALOG_HOLDS_PATH = '/capstan/holds';

/**
 * A hold as the catalog's writer publishes it.
 *
 * @public
 */
export interface PublishedHold {
  hold: RemovalHold;
  entityRefs: string[];
}
