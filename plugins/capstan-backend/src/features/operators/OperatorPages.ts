import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import { NotAllowedError } from '@backstage/errors';
import {
  capstanEntityReadPermission,
  capstanUncataloguedReadPermission,
  type OperatorResponse,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { OperatorIdentity } from '@capstan-gitops/core';
import type { SharedServices } from '../../services/SharedServices';
import { ownershipOf } from './ownership';
import type { OperatorNames } from './OperatorNames';
import { evidenceGaps } from './gaps';
import { identityAmong, type Installs } from './Installs';

interface OperatorPagesParts extends SharedServices {
  installs: Installs;
  names: OperatorNames;
}

/** Answers an operator's page. */
export class OperatorPages {
  constructor(private readonly parts: OperatorPagesParts) {}

  /** `GET /operators/:id` must show no more than the operator's own tab would. */
  async requireReadable(credentials: BackstageCredentials, id: string) {
    const { config, names, installs, visibility } = this.parts;
    const everywhere = installs.locate().get(id);
    if (!everywhere) return;
    const ownership = ownershipOf(id, everywhere, names, config.operators);
    if ((await visibility.scopeOver(credentials, [ownership])).sees(ownership))
      return;
    const entityRef = ownership.entityRef ?? names.choice().operators.get(id);
    const lacking = entityRef
      ? `${capstanEntityReadPermission.name} on ${entityRef}`
      : capstanUncataloguedReadPermission.name;
    throw new NotAllowedError(`You lack the permission ${lacking}`);
  }

  /** For an operator that no cluster has, the answer has only its id. */
  async read(id: string, mayReadEvents: boolean): Promise<OperatorResponse> {
    const { config, names, installs, operators, subscriptions } = this.parts;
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
}
