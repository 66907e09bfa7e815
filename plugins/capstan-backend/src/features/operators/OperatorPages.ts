import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import { NotAllowedError } from '@backstage/errors';
import {
  capstanEntityReadPermission,
  capstanUncataloguedReadPermission,
  type OperatorResponse,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  CapstanConfig,
  OperatorIndexService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import type { OperatorIdentity } from '@capstan-gitops/core';
import type { Subscriptions } from '../../subscriptions/Subscriptions';
import type { Sights } from '../../ownership/Sights';
import { belongingOf } from './belonging';
import type { Directory } from './Directory';
import { evidenceGaps } from './gaps';
import { identityAmong, type Installs } from './Installs';

interface OperatorPagesParts {
  config: CapstanConfig;
  directory: Directory;
  installs: Installs;
  operators: OperatorIndexService;
  subscriptions: Subscriptions;
  sights: Sights;
}

/** Answers an operator's page. */
export class OperatorPages {
  constructor(private readonly parts: OperatorPagesParts) {}

  /** The fleet's page shows no more than the operator's own tab would. */
  async requireReadable(credentials: BackstageCredentials, id: string) {
    const { config, directory, installs, sights } = this.parts;
    const everywhere = installs.locate().get(id);
    if (!everywhere) return;
    const belonging = belongingOf(id, everywhere, directory, config.operators);
    if ((await sights.among(credentials, [belonging])).sees(belonging)) return;
    const entityRef =
      belonging.entityRef ?? directory.choice().operators.get(id);
    const lacking = entityRef
      ? `${capstanEntityReadPermission.name} on ${entityRef}`
      : capstanUncataloguedReadPermission.name;
    throw new NotAllowedError(`You lack the permission ${lacking}`);
  }

  /** Without installs, it knows no more of the operator than its id. */
  async read(id: string, mayReadEvents: boolean): Promise<OperatorResponse> {
    const { config, directory, installs, operators, subscriptions } =
      this.parts;
    subscriptions.subscribe('operators');
    const clusters = operators.clusters();
    const everywhere = installs.locate().get(id) ?? [];
    const identity: OperatorIdentity =
      everywhere.length > 0 ? identityAmong(everywhere) : { id, title: id };
    return {
      ...directory.nameOf(identity),
      description: identity.description,
      provider: identity.provider,
      links: identity.links ?? [],
      mayReadEvents,
      sources: clusters.flatMap(it => it.sources('crds')),
      gaps: clusters
        .filter(cluster => !everywhere.some(it => it.cluster === cluster))
        .flatMap(it => evidenceGaps(it, config)),
      installs: await Promise.all(
        everywhere.map(it => installs.examine(it, everywhere, mayReadEvents)),
      ),
    };
  }
}
