import { ServiceUnavailableError } from '@backstage/errors';
import {
  isCurrent,
  type SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Response } from 'express';

/**
 * Farm's contract is a bare array, so headers say what is missing from it.
 * An empty list that may be wrong is not sent at all.
 *
 * @param sources - Those that could hold an item.
 * @param errors - Why whole clusters may be unknown.
 */
export function sendFarmList(
  response: Response,
  items: unknown[],
  sources: SourceState[],
  errors: string[],
): void {
  const failing = sources.filter(source => !isCurrent(source));
  const causes = new Set([
    ...failing.map(it => `${it.cluster}: ${it.reason ?? it.state}`),
    ...errors,
  ]);
  if (causes.size > 0) response.set('Capstan-Incomplete', 'true');
  if (failing.length > 0) {
    const names = failing.map(({ cluster }) => encodeURIComponent(cluster));
    response.set('Capstan-Unread-Clusters', [...new Set(names)].join(','));
  }
  if (causes.size > 0 && items.length === 0) {
    throw new ServiceUnavailableError(
      `Not every cluster can be read. ${[...causes].join('; ')}`,
    );
  }
  response.json(items);
}
