import type {
  AuthService,
  DiscoveryService,
} from '@backstage/backend-plugin-api';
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
import { isDeepStrictEqual } from 'node:util';

const CACHE_MS = 1_000;
const TIMEOUT_MS = 5_000;

/** Reads and confirms the holds on removals, which the catalog module stores. */
export class Holds {
  #cached?: { until: number; holds: Promise<PublishedHold[]> };
  #last: PublishedHold[] = [];

  constructor(
    private readonly services: {
      auth: AuthService;
      discovery: DiscoveryService;
    },
    private readonly onChange: () => void,
  ) {}

  /** Whether the last read found a hold. */
  get hasAny(): boolean {
    return this.#last.length > 0;
  }

  /** Every hold, or the holds that keep a placement of one entity. */
  async list(entityRef?: string): Promise<RemovalHold[]> {
    if (!this.#cached || this.#cached.until < performance.now())
      this.#cached = {
        until: performance.now() + CACHE_MS,
        holds: this.#read(),
      };
    return (await this.#cached.holds)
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
