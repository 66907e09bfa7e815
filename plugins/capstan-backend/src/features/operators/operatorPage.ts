import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import { NotAllowedError } from '@backstage/errors';
import {
  capstanEntityReadPermission,
  capstanOperatorEventsReadPermission,
  capstanUncataloguedReadPermission,
  type OperatorResponse,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { OperatorIdentity } from '@capstan-gitops/core';
import { evidenceGaps } from './gaps';
import { identityAmong, ownershipOf, type OperatorServices } from './Installs';

/** `GET /operators/:id` must show no more than the operator's own tab would. */
export async function requireReadable(
  parts: OperatorServices,
  credentials: BackstageCredentials,
  id: string,
) {
  const { names, installs, visibility } = parts;
  const everywhere = installs.locate().get(id);
  if (!everywhere) return;
  const ownership = ownershipOf(parts, id, everywhere);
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
  parts: OperatorServices,
  credentials: BackstageCredentials,
  id: string,
): Promise<OperatorResponse> {
  const permission = capstanOperatorEventsReadPermission;
  const mayReadEvents = await parts.access.allows(credentials, { permission });
  const { config, names, installs, operators, subscriptions } = parts;
  subscriptions.subscribe('operators');
  const clusters = operators.clusters();
  const everywhere = installs.locate().get(id) ?? [];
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
      everywhere.map(it =>
        installs.withActivity(it, everywhere, mayReadEvents),
      ),
    ),
  };
}
