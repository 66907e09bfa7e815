import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import type { Problem } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Belonging, Sights } from '../roster/Sights';
import type { Fleet } from '../workloads/Fleet';

/** The problems of the caller's own teams, and those that an entity's tab would show them. */
export async function problemsFor(
  credentials: BackstageCredentials,
  problems: Problem[],
  { fleet: { index }, sights }: { fleet: Fleet; sights: Sights },
): Promise<{ visible: Problem[]; restricted: boolean }> {
  const belongings = problems.map(({ object, entityRef }): Belonging => ({
    entityRef,
    owners: [
      index.readingOf(object)?.owner,
      index.inheritanceOf(object).traits.owner,
    ],
  }));
  const sight = await sights.among(credentials, belongings);
  return {
    visible: problems.filter((_, at) => sight.sees(belongings[at])),
    restricted: !sight.seesAll,
  };
}
