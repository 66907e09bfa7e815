import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import type { Problem } from '@capstan-gitops/backstage-plugin-capstan-common';
import { namespaceRefOf } from '@capstan-gitops/core';
import type { Belonging, Sights } from '../../ownership/Sights';
import type { Tenants } from '../../ownership/Tenants';
import type { WorkloadIndex } from '../../workloads/WorkloadIndex';
import type { Listing } from './ProblemList';

/** The problems of the caller's own teams, and those that an entity's tab would show them. */
export async function problemsFor(
  credentials: BackstageCredentials,
  { problems, unconfirmed }: Pick<Listing, 'problems' | 'unconfirmed'>,
  {
    workloads: { components },
    sights,
    tenants,
  }: { workloads: WorkloadIndex; sights: Sights; tenants: Tenants },
): Promise<{ visible: Problem[]; restricted: boolean }> {
  // `ProblemList` already reports a catalog that cannot be read.
  const tenancy = await tenants.read().catch(() => undefined);
  const belongings = problems.map(({ object, entityRef }, at): Belonging => ({
    ...(unconfirmed.has(problems[at]) ? { isClaiming: true } : { entityRef }),
    owners: [
      components.readingOf(object)?.owner,
      components.inheritanceOf(object).traits.owner,
      tenancy?.sideOf({
        cluster: object.cluster,
        namespace: namespaceRefOf(object).name,
      }).tenant,
    ],
  }));
  const sight = await sights.among(credentials, belongings);
  return {
    visible: problems.filter((_, at) => sight.sees(belongings[at])),
    restricted: !sight.seesAll,
  };
}
