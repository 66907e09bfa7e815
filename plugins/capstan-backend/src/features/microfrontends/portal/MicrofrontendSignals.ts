import { stringifyError } from '@backstage/errors';
import type {
  Evaluated,
  PolyfeaKindName,
} from '@capstan-gitops/core/microfrontends';
import { hash } from 'node:crypto';
import type { SharedServices } from '../../../services/SharedServices';
import type { ClusterView } from './ClusterView';
import { rowsOf, type Rows } from './rows';
import type { ReadViews } from './viewReader';

const COMPARE_MS = 100;
/** The catalog has no change events, so it is polled: often after a change, and else seldom. */
const SETTLING_MS = 30_000;
const POLL_OFTEN_MS = 1_000;
const POLL_SELDOM_MS = 15_000;

const digestOf = (value: unknown) => hash('sha256', JSON.stringify(value));

function statesOf(clusters: ClusterView[]) {
  return clusters.map(({ name, sources }) => [
    name,
    sources.map(it => [it.kind, it.state, it.reason, it.connecting]),
  ]);
}

/** All that an explanation follows from. A changed spec has a new generation. */
function outlineOf(view: ClusterView) {
  const { classes, microFrontends, webComponents } = view.registry;
  const outline = (
    kind: PolyfeaKindName,
    all: ReadonlyMap<string, Evaluated>,
  ) =>
    Array.from(all, ([id, { object }]) => [
      object.uid,
      object.generation,
      view.entityOf(kind, id),
    ]);
  return [
    view.server?.version,
    outline('MicroFrontendClass', classes),
    outline('MicroFrontend', microFrontends),
    outline('WebComponent', webComponents),
    Array.from(microFrontends.values(), it => it.obstacle),
  ];
}

const rowsDigest = (clusters: ClusterView[], rows: Rows) =>
  digestOf([statesOf(clusters), rows]);
const explainerDigest = (clusters: ClusterView[]) =>
  digestOf([statesOf(clusters), clusters.map(outlineOf)]);

/** Any change of a registry can alter any answer, so answers are compared with those that were served. */
export class MicrofrontendSignals {
  #comparing?: NodeJS.Timeout;
  #polling?: NodeJS.Timeout;
  #changedAt = performance.now();
  #isStopped = false;

  constructor(
    private readonly readViews: ReadViews,
    private readonly services: SharedServices,
  ) {}

  noteEntity(entityRef: string, clusters: ClusterView[], rows: Rows): void {
    const digest = rowsDigest(clusters, rows);
    this.services.subscriptions.subscribe('microfrontends', {
      entityRef,
      digest,
    });
    if (!this.#polling) this.#pollLater();
  }

  noteExplanation(clusters: ClusterView[]): void {
    const digest = explainerDigest(clusters);
    this.services.subscriptions.subscribe('explainer', { digest });
    if (!this.#polling) this.#pollLater();
  }

  noteChange(): void {
    this.#changedAt = performance.now();
    this.#compareSoon();
  }

  stop(): void {
    this.#isStopped = true;
  }

  #compareSoon(): void {
    this.#comparing ??= setTimeout(() => {
      this.#comparing = undefined;
      this.#compare().catch(error =>
        this.services.logger.warn(
          `A change of microfrontends was not signalled: ${stringifyError(error)}`,
        ),
      );
    }, COMPARE_MS).unref();
  }

  async #compare(): Promise<void> {
    const { subscriptions } = this.services;
    if (this.#isStopped || !subscriptions.hasAny('microfrontends', 'explainer'))
      return;
    this.#pollLater();
    const clusters = await this.readViews();
    subscriptions.compare('microfrontends', entityRef =>
      rowsDigest(clusters, rowsOf(clusters, entityRef)),
    );
    subscriptions.compare('explainer', () => explainerDigest(clusters));
  }

  #pollLater(): void {
    const isSettling = performance.now() - this.#changedAt < SETTLING_MS;
    clearTimeout(this.#polling);
    this.#polling = setTimeout(
      () => {
        this.#polling = undefined;
        this.#compareSoon();
      },
      isSettling ? POLL_OFTEN_MS : POLL_SELDOM_MS,
    ).unref();
  }
}
