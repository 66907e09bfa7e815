import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import type { Problem } from '@capstan-gitops/backstage-plugin-capstan-common';
import { namespaceRefOf } from '@capstan-gitops/core';
import type { Ownership } from '../../ownership/Visibility';
import type { SharedServices } from '../../services/SharedServices';
import type { Listing } from './ProblemList';

/** The problems of the caller's own teams, and those that an entity's tab would show them. */
export async function problemsFor(
  credentials: BackstageCredentials,
  { problems, unconfirmed }: Pick<Listing, 'problems' | 'unconfirmed'>,
  { graph: { components }, tenantLookup, visibility }: SharedServices,
): Promise<{ visible: Problem[]; restricted: boolean }> {
  // `ProblemList` already reports a catalog that cannot be read.
  const tenancy = await tenantLookup.read().catch(() => undefined);
  const ownerships = problems.map(({ object, entityRef }, at): Ownership => ({
    ...(unconfirmed.has(problems[at]) ? { isClaiming: true } : { entityRef }),
    owners: [
      components.readingOf(object)?.owner,
      components.inheritanceOf(object).traits.owner,
      tenancy?.teamOf({
        cluster: object.cluster,
        namespace: namespaceRefOf(object).name,
      }).tenant,
    ],
  }));
  const scope = await visibility.scopeOver(credentials, ownerships);
  return {
    visible: problems.filter((_, at) => scope.sees(ownerships[at])),
    restricted: !scope.seesAll,
  };
}
