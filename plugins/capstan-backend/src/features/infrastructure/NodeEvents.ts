import type {
  InfrastructureEvent,
  InfrastructureEventsResponse,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  readObject,
  type Composed,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  byKeys,
  listAt,
  readWarning,
  stringAt,
  warningEvents,
} from '@capstan-gitops/core';
import { LRUCache } from 'lru-cache';
import type { SharedServices } from '../../services/SharedServices';
import { cutEventsGap, unreadEventsGap } from './gaps';
import { eventsNamespaceOf } from './nodes';

const MAX_READ = 500;
const MAX_SHOWN = 50;
const CACHE = { max: 200, ttl: 5_000 };

/** Reads the Events of one object when they are asked for. */
export class NodeEvents {
  readonly #cache = new LRUCache<
    string,
    InfrastructureEventsResponse,
    Composed
  >({
    ...CACHE,
    ignoreFetchAbort: true,
    fetchMethod: (_key, _expired, { context }) => this.#read(context),
  });

  constructor(
    private readonly services: Pick<
      SharedServices,
      'infrastructure' | 'mirror'
    >,
  ) {}

  of(part: Composed): Promise<InfrastructureEventsResponse> {
    const key = `${part.found.uid} ${part.object.cluster}`;
    return this.#cache.forceFetch(key, { context: part });
  }

  async #read(part: Composed): Promise<InfrastructureEventsResponse> {
    const { cluster } = part.object;
    const namespace = encodeURIComponent(eventsNamespaceOf(part.object));
    const query = new URLSearchParams({
      fieldSelector: `involvedObject.uid=${part.found.uid}`,
      limit: `${MAX_READ}`,
    });
    const path = `/api/v1/namespaces/${namespace}/events?${query}`;
    const read = await readObject(this.services.mirror, cluster, path, raw => ({
      events: this.#eventsIn(listAt(raw, 'items'), part),
      hasMore: Boolean(stringAt(raw, 'metadata', 'continue')),
    }));
    if (!read.ok)
      return { gaps: [unreadEventsGap(this.services, cluster, read)] };
    const { events, hasMore } = read.value;
    return {
      events: events.slice(0, MAX_SHOWN),
      gaps: hasMore || events.length > MAX_SHOWN ? [cutEventsGap(cluster)] : [],
    };
  }

  /** Newest first, with equal ones joined. */
  #eventsIn(items: unknown[], part: Composed): InfrastructureEvent[] {
    const redact = this.services.infrastructure.redactorOf(part.object);
    // A value that is cut off would not be recognised, so this comes first.
    const safely = (raw: unknown) =>
      readWarning({
        ...Object(raw),
        message: redact(stringAt(raw, 'message') ?? ''),
      }) ?? [];
    const byType = Map.groupBy(items, (raw): InfrastructureEvent['type'] =>
      stringAt(raw, 'type') === 'Warning' ? 'warning' : 'normal',
    );
    return [...byType]
      .flatMap(([type, own]) =>
        warningEvents(own.flatMap(safely)).map(({ object: _, ...event }) => ({
          type,
          ...event,
        })),
      )
      .sort(byKeys(it => [-Date.parse(it.lastAt)]));
  }
}
