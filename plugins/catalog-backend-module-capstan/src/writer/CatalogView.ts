import type { AuthService } from '@backstage/backend-plugin-api';
import { CATALOG_FILTER_EXISTS } from '@backstage/catalog-client';
import {
  ANNOTATION_LOCATION,
  ANNOTATION_ORIGIN_LOCATION,
  stringifyEntityRef,
  type Entity,
} from '@backstage/catalog-model';
import type { CatalogService } from '@backstage/plugin-catalog-node';
import { ANNOTATION_REVISION } from '@capstan-gitops/backstage-plugin-capstan-common';
import { ownerOf, sharedWithOf, type Registered } from '@capstan-gitops/core';
import { isProvidedByCapstan, ORIGIN, originOf } from '../origin';
import { chunks } from '../store/JsonTable';

const REFS_PER_REQUEST = 500;
const ANSWER_MS = 30_000;
/** The catalog validates only against a URL, which a derived entity does not have. */
const NO_FILE = 'url:https://capstan.invalid/';
/** The catalog takes requests of up to 100 KiB. */
const MAX_CHECKED_BYTES = 90_000;
const SHORTENED_TEXT = 1_000;

const HOLDING_FIELDS = [
  'metadata.name',
  'metadata.namespace',
  'metadata.annotations',
  'spec.owner',
];

const PROVIDED = {
  [`metadata.annotations.${ANNOTATION_ORIGIN_LOCATION}`]: ORIGIN,
  // What a processor derives from an entity inherits its origin, but not this.
  [`metadata.annotations.${ANNOTATION_REVISION}`]: CATALOG_FILTER_EXISTS,
} as const;

/** The entity or, if that is too large to send, a copy with its long texts cut. */
function checkable(entity: Entity): Entity {
  if (Buffer.byteLength(JSON.stringify(entity)) <= MAX_CHECKED_BYTES)
    return entity;
  const json = JSON.stringify(entity, (_key, value: unknown) =>
    typeof value === 'string' ? value.slice(0, SHORTENED_TEXT) : value,
  );
  return JSON.parse(json) as Entity;
}

/** A call that a load balancer gave to a frozen replica would hold the writer up for minutes. */
function inTime<T>(call: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(
      () =>
        reject(
          new Error(`The catalog gave no answer within ${ANSWER_MS / 1000} s`),
        ),
      ANSWER_MS,
    ).unref();
    call.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

export interface Holding {
  /** Whether Capstan provides the entity. */
  isOurs: boolean;
  revision?: string;
  /** Set when something else provides it, with an owner. */
  registered?: Registered;
}

type HoldingsListener = (
  refs: string[],
  holdings: Map<string, Holding>,
) => void;

/** What the catalog holds, as its API tells. A provider's connection cannot say. */
export class CatalogView {
  readonly #listeners = new Set<HoldingsListener>();

  constructor(
    private readonly catalog: CatalogService,
    private readonly auth: AuthService,
    private readonly annotationPrefix: string,
  ) {}

  /** Tells the listener of every answer, whoever asked. Returns the function that unsubscribes. */
  onHoldings(listener: HoldingsListener): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** Refs that the catalog lacks are left out. */
  async holdings(refs: string[]): Promise<Map<string, Holding>> {
    const holdings = new Map<string, Holding>();
    if (refs.length === 0) return holdings;
    const credentials = await this.auth.getOwnServiceCredentials();
    for (const entityRefs of chunks(refs, REFS_PER_REQUEST)) {
      const { items } = await inTime(
        this.catalog.getEntitiesByRefs(
          { entityRefs, fields: HOLDING_FIELDS },
          { credentials },
        ),
      );
      items.forEach((entity, index) => {
        if (!entity) return;
        const revision = entity.metadata.annotations?.[ANNOTATION_REVISION];
        holdings.set(entityRefs[index], {
          isOurs: isProvidedByCapstan(entity),
          revision,
          registered: this.#registered(entity),
        });
      });
    }
    for (const listener of this.#listeners) listener(refs, holdings);
    return holdings;
  }

  /** How many entities Capstan provides. */
  async countProvided(): Promise<number> {
    const credentials = await this.auth.getOwnServiceCredentials();
    const { totalItems } = await inTime(
      this.catalog.queryEntities(
        { filter: PROVIDED, limit: 0 },
        { credentials },
      ),
    );
    return totalItems;
  }

  async providedRefs(): Promise<string[]> {
    const credentials = await this.auth.getOwnServiceCredentials();
    const { items } = await inTime(
      this.catalog.getEntities(
        {
          filter: PROVIDED,
          fields: ['kind', 'metadata.namespace', 'metadata.name'],
        },
        { credentials },
      ),
    );
    return items.map(entity => stringifyEntityRef(entity));
  }

  /** Why the catalog's own policies and processors would refuse an entity, if they would. */
  async refusalOf(entity: Entity): Promise<string | undefined> {
    const location =
      entity.metadata.annotations?.[ANNOTATION_LOCATION] ?? NO_FILE;
    const credentials = await this.auth.getOwnServiceCredentials();
    const result = await inTime(
      this.catalog.validateEntity(checkable(entity), location, {
        credentials,
      }),
    );
    if (result.valid) return undefined;
    if (result.errors.length === 0)
      return 'the catalog would not check it, which happens when it has too many fields';
    // The last cause is the one that names the field.
    const [{ message }] = result.errors;
    return message
      .split(/; caused by \w*Error: /)
      .pop()!
      .slice(0, 400)
      .replace(/\.$/, '');
  }

  #registered(entity: Entity): Registered | undefined {
    const owner = !isProvidedByCapstan(entity) && ownerOf(entity);
    if (!owner) return undefined;
    return {
      location: originOf(entity),
      owner,
      sharedWith: sharedWithOf(entity, this.annotationPrefix),
    };
  }
}
