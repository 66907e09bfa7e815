import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import { NotAllowedError } from '@backstage/errors';
import {
  capstanEntityReadPermission,
  capstanOperatorEventsReadPermission,
  capstanUncataloguedReadPermission,
  type OperatorInstall,
  type OperatorResponse,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { OperatorIdentity } from '@capstan-gitops/core';
import { evidenceGaps } from './gaps';
import {
  identityAmong,
  locateOperators,
  ownershipOf,
  readInstall,
} from './installs';
import type { OperatorServices } from './services';

const MAX_PACKAGE_APIS = 200;

/** A cloud provider can have a thousand CRDs. The CRDs tab pages through them all. */
function shortened(install: OperatorInstall): OperatorInstall {
  const moreApis = install.apis.length - MAX_PACKAGE_APIS;
  if (moreApis <= 0 || install.packages[0].method !== 'composition')
    return install;
  const apis = install.apis
    .toSorted((a, b) => Number(!a.fault) - Number(!b.fault))
    .slice(0, MAX_PACKAGE_APIS);
  return { ...install, apis, moreApis };
}

/** `GET /operators/:id` must show no more than the operator's own tab would. */
export async function requireReadable(
  services: OperatorServices,
  credentials: BackstageCredentials,
  id: string,
) {
  const { names, visibility } = services;
  const everywhere = locateOperators(services).get(id);
  if (!everywhere) return;
  const ownership = ownershipOf(services, id, everywhere);
  if ((await visibility.scopeOver(credentials, [ownership])).sees(ownership))
    return;
  const entityRef = ownership.entityRef ?? names.choice().operators.get(id);
  const lacking = entityRef
    ? `${capstanEntityReadPermission.name} on ${entityRef}`
    : capstanUncataloguedReadPermission.name;
  throw new NotAllowedError(`You lack the permission ${lacking}`);
}

/** Answers an operator's page. For an operator that no cluster has, the answer has only its id. */
export async function operatorPage(
  services: OperatorServices,
  credentials: BackstageCredentials,
  id: string,
): Promise<OperatorResponse> {
  const permission = capstanOperatorEventsReadPermission;
  const mayReadEvents = await services.access.allows(credentials, {
    permission,
  });
  const { config, names, operators, subscriptions } = services;
  subscriptions.subscribe('operators');
  const clusters = operators.clusters();
  const everywhere = locateOperators(services).get(id) ?? [];
  const identity: OperatorIdentity =
    everywhere.length > 0 ? identityAmong(everywhere) : { id, title: id };
  return {
    ...names.nameOf(identity),
    description: identity.description,
    provider: identity.provider,
    links: identity.links ?? [],
    mayReadEvents,
    sources: clusters.flatMap(it => it.sources('crds')),
    gaps: clusters
      .filter(cluster => !everywhere.some(it => it.cluster === cluster))
      .flatMap(it => evidenceGaps(it, config)),
    installs: await Promise.all(
      everywhere.map(async it =>
        shortened(await readInstall(services, it, everywhere, mayReadEvents)),
      ),
    ),
  };
}
