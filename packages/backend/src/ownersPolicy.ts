import {
  coreServices,
  createBackendModule,
} from '@backstage/backend-plugin-api';
import {
  catalogConditions,
  createCatalogConditionalDecision,
} from '@backstage/plugin-catalog-backend/alpha';
import { RESOURCE_TYPE_CATALOG_ENTITY } from '@backstage/plugin-catalog-common/alpha';
import {
  AuthorizeResult,
  isReadPermission,
  isResourcePermission,
} from '@backstage/plugin-permission-common';
import { policyExtensionPoint } from '@backstage/plugin-permission-node/alpha';
import { RESOURCE_TYPE_CAPSTAN_FORM } from '@capstan-gitops/backstage-plugin-capstan-common';

const OF_NO_ENTITY = [
  'capstan.uncatalogued.read',
  'capstan.policy.unattached.read',
];

/**
 * Signed-in users may do everything, except that only an entity's owners may act on it
 * through Capstan. With `host.ownersOnly`, the same goes for reading its live data
 * and for deleting it, and lists leave out the workloads and policy results that have no
 * entity. Each of `host.reservedForms` keeps a form's target for one group.
 */
export const ownersPolicy = createBackendModule({
  pluginId: 'permission',
  moduleId: 'owners-policy',
  register(env) {
    env.registerInit({
      deps: {
        config: coreServices.rootConfig,
        userInfo: coreServices.userInfo,
        policy: policyExtensionPoint,
      },
      async init({ config, userInfo, policy }) {
        const ownersOnly = config.getOptionalBoolean('host.ownersOnly');
        const reservedForms =
          config.getOptionalConfigArray('host.reservedForms') ?? [];
        policy.setPolicy({
          async handle({ permission }, user) {
            if (!user) return { result: AuthorizeResult.DENY };
            const isOwnersAlone = permission.name.startsWith('capstan.')
              ? ownersOnly || !isReadPermission(permission)
              : ownersOnly && permission.name === 'catalog.entity.delete';
            if (
              isOwnersAlone &&
              isResourcePermission(permission, RESOURCE_TYPE_CATALOG_ENTITY)
            ) {
              const info = await userInfo.getUserInfo(user.credentials);
              return createCatalogConditionalDecision(
                permission,
                catalogConditions.isEntityOwner({
                  claims: info.ownershipEntityRefs,
                }),
              );
            }
            if (
              reservedForms.length > 0 &&
              isResourcePermission(permission, RESOURCE_TYPE_CAPSTAN_FORM)
            ) {
              const info = await userInfo.getUserInfo(user.credentials);
              const targets = reservedForms
                .filter(
                  it =>
                    !info.ownershipEntityRefs.includes(it.getString('group')),
                )
                .map(it => it.getString('target'));
              // Loaded late, so that a host without Capstan has none of its backend.
              const {
                createFormConditionalDecision,
                formConditions,
              }: typeof import('@capstan-gitops/backstage-plugin-capstan-backend') = require('@capstan-gitops/backstage-plugin-capstan-backend');
              return createFormConditionalDecision(permission, {
                not: formConditions.isTarget({ targets }),
              });
            }
            if (ownersOnly && OF_NO_ENTITY.includes(permission.name))
              return { result: AuthorizeResult.DENY };
            return { result: AuthorizeResult.ALLOW };
          },
        });
      },
    });
  },
});
