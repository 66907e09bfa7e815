import type { LoggerService } from '@backstage/backend-plugin-api';
import { stringifyError } from '@backstage/errors';
import {
  entityChannel,
  MICROFRONTENDS_CHANNEL,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { createHash } from 'node:crypto';
import type { SignalPublisher } from '../../../subscriptions/SignalPublisher';
import { INTEREST_MS } from '../../../subscriptions/Subscriptions';
import type { ClusterView } from './ClusterView';
import { rowsOf, type Rows } from './rows';
import type { Views } from './Views';

const COMPARE_MS = 100;
/** The catalog sends no word when it has caught up, so it is looked at: often after a change, and else seldom. */
const SETTLING_MS = 30_000;
const LOOK_OFTEN_MS = 1_000;
const LOOK_SELDOM_MS = 15_000;

const digestOf = (value: unknown) =>
  createHash('sha256').update(JSON.stringify(value)).digest('base64');

function statesOf(clusters: ClusterView[]) {
  return clusters.map(({ name, sources }) => [
    name,
    sources.map(it => [it.kind, it.state, it.reason, it.connecting]),
  ]);
}

/** All that an explanation follows from. A changed spec has a new generation. */
function outlineOf(view: ClusterView) {
  const { classes, microFrontends, webComponents } = view.registry;
  return [
    view.checks.version,
    Array.from(classes.values(), ({ id, object }) => [
      object.uid,
      object.generation,
      view.entityOf('MicroFrontendClass', id),
    ]),
    Array.from(microFrontends.values(), ({ id, object, obstacle }) => [
      object.uid,
      object.generation,
      obstacle,
      view.entityOf('MicroFrontend', id),
    ]),
    Array.from(webComponents.values(), ({ id, object }) => [
      object.uid,
      object.generation,
      view.entityOf('WebComponent', id),
    ]),
  ];
}

interface Interest {
  until: number;
  /** Of what its readers were last told of. */
  digest: string;
  contentOf(clusters: ClusterView[]): unknown;
}

/** Signals to those who have read here lately, and only if their answer may have changed. */
export class Readers {
  /** By channel. */
  readonly #interests = new Map<string, Interest>();
  #comparing?: NodeJS.Timeout;
  #looking?: NodeJS.Timeout;
  #changedAt = performance.now();

  constructor(
    private readonly views: Pick<Views, 'read'>,
    private readonly publisher: SignalPublisher,
    private readonly logger: LoggerService,
  ) {}

  noteEntity(entityRef: string, clusters: ClusterView[], rows: Rows): void {
    const contentOf = (views: ClusterView[]) => rowsOf(views, entityRef);
    this.#note(entityChannel(entityRef), clusters, contentOf, rows);
  }

  noteExplanation(clusters: ClusterView[]): void {
    const contentOf = (views: ClusterView[]) => views.map(outlineOf);
    const content = contentOf(clusters);
    this.#note(MICROFRONTENDS_CHANNEL, clusters, contentOf, content);
  }

  noteChange(): void {
    this.#changedAt = performance.now();
    this.#compareSoon();
  }

  stop(): void {
    this.#interests.clear();
  }

  #compareSoon(): void {
    this.#comparing ??= setTimeout(() => {
      this.#comparing = undefined;
      this.#compareAll().catch(error =>
        this.logger.warn(
          `A change of microfrontends was not signalled: ${stringifyError(error)}`,
        ),
      );
    }, COMPARE_MS).unref();
  }

  #note(
    channel: string,
    clusters: ClusterView[],
    contentOf: Interest['contentOf'],
    content: unknown,
  ): void {
    const digest = digestOf([statesOf(clusters), content]);
    // Earlier readers must hear of a change that this one saw first.
    this.#compare(channel, digest);
    const until = performance.now() + INTEREST_MS;
    this.#interests.set(channel, { until, digest, contentOf });
    if (!this.#looking) this.#awaitCatalog();
  }

  async #compareAll(): Promise<void> {
    for (const [channel, { until }] of this.#interests) {
      if (until <= performance.now()) this.#interests.delete(channel);
    }
    if (this.#interests.size === 0) return;
    this.#awaitCatalog();
    const clusters = await this.views.read();
    const states = statesOf(clusters);
    for (const [channel, { contentOf }] of this.#interests)
      this.#compare(channel, digestOf([states, contentOf(clusters)]));
  }

  #compare(channel: string, digest: string): void {
    const interest = this.#interests.get(channel);
    if (!interest || interest.digest === digest) return;
    interest.digest = digest;
    this.publisher.announce(channel, 'microfrontends.updated');
  }

  #awaitCatalog(): void {
    const isSettling = performance.now() - this.#changedAt < SETTLING_MS;
    clearTimeout(this.#looking);
    this.#looking = setTimeout(
      () => {
        this.#looking = undefined;
        this.#compareSoon();
      },
      isSettling ? LOOK_OFTEN_MS : LOOK_SELDOM_MS,
    ).unref();
  }
}
