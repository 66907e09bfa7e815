import type { LoggerService } from '@backstage/backend-plugin-api';
import { stringifyError } from '@backstage/errors';
import {
  entityChannel,
  MICROFRONTENDS_CHANNEL,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { createHash } from 'node:crypto';
import type { Announcer } from '../../signals/Announcer';
import { INTEREST_MS } from '../../signals/Audience';
import type { ClusterView } from './ClusterView';
import { rowsOf, type Rows } from './rows';
import type { FleetView, Views } from './Views';

const COMPARE_MS = 100;
/** How often the catalog is looked at while it is behind the clusters. */
const SETTLE_MS = 1_500;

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
  #settling?: NodeJS.Timeout;

  constructor(
    private readonly views: Pick<Views, 'read'>,
    private readonly announcer: Announcer,
    private readonly logger: LoggerService,
  ) {}

  noteEntity(entityRef: string, view: FleetView, rows: Rows): void {
    const contentOf = (clusters: ClusterView[]) => rowsOf(clusters, entityRef);
    this.#note(entityChannel(entityRef), view, contentOf, rows);
  }

  noteExplanation(view: FleetView): void {
    const contentOf = (clusters: ClusterView[]) => clusters.map(outlineOf);
    const content = contentOf(view.clusters);
    this.#note(MICROFRONTENDS_CHANNEL, view, contentOf, content);
  }

  noteChange(): void {
    this.#comparing ??= setTimeout(() => {
      this.#comparing = undefined;
      this.#compareAll().catch(error =>
        this.logger.warn(
          `A change of microfrontends was not signalled: ${stringifyError(error)}`,
        ),
      );
    }, COMPARE_MS).unref();
  }

  stop(): void {
    this.#interests.clear();
  }

  #note(
    channel: string,
    view: FleetView,
    contentOf: Interest['contentOf'],
    content: unknown,
  ): void {
    const digest = digestOf([statesOf(view.clusters), content]);
    // Earlier readers must hear of a change that this one saw first.
    this.#compare(channel, digest);
    const until = performance.now() + INTEREST_MS;
    this.#interests.set(channel, { until, digest, contentOf });
    this.#awaitCatalog(view);
  }

  async #compareAll(): Promise<void> {
    for (const [channel, { until }] of this.#interests) {
      if (until <= performance.now()) this.#interests.delete(channel);
    }
    if (this.#interests.size === 0) return;
    const view = await this.views.read();
    const states = statesOf(view.clusters);
    for (const [channel, { contentOf }] of this.#interests)
      this.#compare(channel, digestOf([states, contentOf(view.clusters)]));
    this.#awaitCatalog(view);
  }

  #compare(channel: string, digest: string): void {
    const interest = this.#interests.get(channel);
    if (!interest || interest.digest === digest) return;
    interest.digest = digest;
    this.announcer.announce(channel, 'microfrontends.updated');
  }

  #awaitCatalog(view: FleetView): void {
    if (this.#settling || view.isSettled()) return;
    this.#settling = setTimeout(() => {
      this.#settling = undefined;
      this.noteChange();
    }, SETTLE_MS).unref();
  }
}
