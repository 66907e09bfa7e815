import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import { capstanUncataloguedReadPermission } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  compareText,
  type CountedInstance,
  type CrdUser,
  type InstanceUsage,
} from '@capstan-gitops/core';
import type { SharedServices } from '../../services/SharedServices';

/**
 * Splits the users into those that the caller may see, and the rest.
 *
 * @param found - An entity may be among them more than once.
 */
export async function usageFor(
  { access, visibility }: SharedServices,
  credentials: BackstageCredentials,
  instances: CountedInstance[],
  found: CrdUser[],
): Promise<InstanceUsage> {
  const users = Array.from(
    Map.groupBy(found, it => it.entityRef).values(),
    same => ({
      ...same[0],
      instances: [...new Set(same.flatMap(it => it.instances))],
      recordedCrds: same.flatMap(it => it.recordedCrds),
    }),
  ).sort((a, b) => compareText(a.entityRef, b.entityRef));
  const refs = users.map(({ entityRef }) => ({ entityRef }));
  const scope = await visibility.scopeOver(credentials, refs);
  return {
    users: users.filter((_, index) => scope.sees(refs[index])),
    hiddenUsers: users.filter((_, index) => !scope.sees(refs[index])),
    instances,
    attached: new Set(users.flatMap(it => it.instances)),
    namesNamespaces: await access.allows(credentials, {
      permission: capstanUncataloguedReadPermission,
    }),
  };
}
