import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import { catalogEntityDeletePermission } from '@backstage/plugin-catalog-common/alpha';
import type { ResourcePermission } from '@backstage/plugin-permission-common';
import {
  capstanEntityReadPermission,
  capstanFormAssignPermission,
  capstanRolloutActPermission,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Access } from '../../http/Access';

/** No policy names this permission, so it shows how a policy answers for unknown ones. */
const UNKNOWN = {
  ...capstanFormAssignPermission,
  name: 'capstan.form.unknown',
};

/** Permissions that a policy which keeps teams apart is likely to restrict. */
const OWNERS_RIGHTS = [
  capstanEntityReadPermission,
  capstanRolloutActPermission,
  catalogEntityDeletePermission,
];

/**
 * The permission that a caller lacks to act for an owner, if any. A policy that
 * allows what it does not know has not chosen to allow this, so under such a
 * policy the caller must have the owner's other rights as well.
 */
export async function missingToAssign(
  access: Pick<Access, 'allows'>,
  credentials: BackstageCredentials,
  owner: string,
): Promise<string | undefined> {
  const allows = (permission: ResourcePermission) =>
    access.allows(credentials, { permission, resourceRef: owner });
  if (!(await allows(capstanFormAssignPermission)))
    return capstanFormAssignPermission.name;
  const held = await Promise.all(OWNERS_RIGHTS.map(allows));
  const lacking = OWNERS_RIGHTS.find((_, at) => !held[at]);
  return lacking && (await allows(UNKNOWN)) ? lacking.name : undefined;
}
