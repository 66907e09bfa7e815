import {
  ConflictError,
  ServiceUnavailableError,
  toError,
} from '@backstage/errors';
import type { RemovalHold } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  CATALOG_HOLDS_PATH,
  type PublishedHold,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  compareText,
  objectKey,
  orderEnvironments,
  recordedPlacements,
} from '@capstan-gitops/core';
import { isDeepStrictEqual } from 'node:util';
import type { SharedServices } from '../../services/SharedServices';
import { SharedRead } from '../../utils/SharedRead';
import type { DeploymentsDecorator } from '../../workloads/Deployments';
import { toPlacement } from '../../workloads/deploymentsOf';
import type { WorkloadIndex } from '../../workloads/WorkloadIndex';

const CACHE_MS = 1_000;
const TIMEOUT_MS = 5_000;

/** Reads and confirms the holds on removals, which the catalog module stores. */
export class Holds {
  readonly #shared = new SharedRead(() => this.#read());
  #last: PublishedHold[] = [];

  constructor(
    private readonly services: SharedServices,
    private readonly onChange: () => void,
  ) {}

  /** Whether the last read found a hold. */
  get hasAny(): boolean {
    return this.#last.length > 0;
  }

  /** Every hold, or the holds that keep a placement of one entity. */
  async list(entityRef?: string): Promise<RemovalHold[]> {
    return (await this.#shared.get(CACHE_MS))
      .filter(({ entityRefs }) => !entityRef || entityRefs.includes(entityRef))
      .map(({ hold }) => hold);
  }

  async confirm(cluster: string, id: string): Promise<RemovalHold> {
    const path = `/${encodeURIComponent(cluster)}/${encodeURIComponent(id)}`;
    const published = await this.#ask<PublishedHold>('POST', path);
    if (!published)
      throw new ConflictError(
        `Cluster ${cluster} has no hold ${id}. It may be over, or a newer one may have taken its place.`,
      );
    return published.hold;
  }

  async #read(): Promise<PublishedHold[]> {
    const holds = (await this.#ask<PublishedHold[]>('GET', '')) ?? [];
    holds.sort((a, b) => a.hold.cluster.localeCompare(b.hold.cluster, 'en'));
    if (!isDeepStrictEqual(holds, this.#last)) this.onChange();
    this.#last = holds;
    return holds;
  }

  /** Gives nothing if the catalog has no such hold, or runs without Capstan's module. */
  async #ask<T>(method: string, path: string): Promise<T | undefined> {
    const { auth, discovery } = this.services;
    try {
      const { token } = await auth.getPluginRequestToken({
        onBehalfOf: await auth.getOwnServiceCredentials(),
        targetPluginId: 'catalog',
      });
      const base = await discovery.getBaseUrl('catalog');
      const response = await fetch(`${base}${CATALOG_HOLDS_PATH}${path}`, {
        method,
        headers: { authorization: `Bearer ${token}` },
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      const text = await response.text();
      if (response.status === 404 || response.status === 409) return undefined;
      if (!response.ok) throw new Error(`It answered ${response.status}`);
      return JSON.parse(text) as T;
    } catch (error) {
      throw new ServiceUnavailableError(
        `The catalog could not be asked about holds: ${toError(error).message}`,
      );
    }
  }
}

/** Adds, as stale, the placements that a cluster has lost and a hold keeps. */
export function withHeldPlacements(
  workloads: WorkloadIndex,
  holds: Holds,
): DeploymentsDecorator {
  return async (response, { entity }) => {
    const shown = new Set(response.placements.map(objectKey));
    const missing = recordedPlacements(entity).filter(
      it => !shown.has(objectKey(it)) && !workloads.graph.workload(it),
    );
    if (missing.length === 0) return response;
    // The live placements are still worth showing, and the holds route reports the failure.
    const own = await holds.list(response.entityRef).catch(() => []);
    const held = missing.flatMap(record => {
      const { cluster, namespace, kind, group, name } = record;
      const { linkedBy, environment, guest } = record;
      const object = { cluster, namespace, kind, group, name };
      const hold = own.find(it => it.cluster === cluster);
      if (!hold) return [];
      const reason = `Cluster ${hold.cluster} no longer has it, and removals are on hold. ${hold.reason}`;
      return {
        ...toPlacement(workloads, { object, linkedBy, environment, guest }),
        held: true as const,
        stale: { since: hold.since, reason },
      };
    });
    const placements = [...response.placements, ...held].sort((a, b) =>
      compareText(objectKey(a), objectKey(b)),
    );
    const environments = orderEnvironments(
      placements.map(({ environment }) => environment),
      workloads.settings.environments,
    );
    return { ...response, environments, placements };
  };
}
