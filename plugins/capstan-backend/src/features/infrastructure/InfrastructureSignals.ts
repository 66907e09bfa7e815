import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import { isKind } from '@capstan-gitops/backstage-plugin-capstan-common';
import { WorkLoop } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  namespaceKey,
  objectKey,
  recordedInstances,
} from '@capstan-gitops/core';
import { readEntities } from '../../ownership/readCatalog';
import type { SharedServices } from '../../services/SharedServices';
import { rootAbove } from './linkedInstances';
import type { Trees } from './Trees';

const TOPICS = ['infrastructure', 'infrastructureSummary'] as const;
export type ViewTopic = (typeof TOPICS)[number];

/** The catalog has no change events, so it is polled. It is written soon after a claim changes. */
const POLL_MS = { afterClaim: 1_000, usual: 5_000 };

const uidKey = (cluster: string, uid: string) => `${uid} ${cluster}`;

/** Tells open pages of each change in the trees that they show, or in which trees those are. */
export class InfrastructureSignals {
  /** Of the entities that pages show, by ref. */
  readonly #etags = new Map<string, string | undefined>();
  readonly #loop: WorkLoop;

  constructor(
    private readonly services: SharedServices,
    trees: Trees,
  ) {
    const { graph, infrastructure, logger, subscriptions } = services;
    const description = 'Following the entities that have infrastructure';
    this.#loop = new WorkLoop(description, () => this.#poll(), logger);
    trees.onChange(({ instances, clusters }) => {
      if (!subscriptions.hasAny(...TOPICS)) return;
      // Every answer has the gaps of all clusters.
      if (clusters.length > 0) this.#changed();
      else
        this.#changed(
          instances.flatMap(object => {
            const { uid } = infrastructure.get(object)?.found ?? {};
            return [
              objectKey(object),
              uid ? uidKey(object.cluster, uid) : [],
            ].flat();
          }),
        );
    });
    graph.onChange(({ objects, entityRefs }) => {
      if (!subscriptions.hasAny(...TOPICS)) return;
      const namespaces = objects.filter(it => isKind(it, 'Namespace'));
      this.#changed(namespaces.map(namespaceKey));
      if ([...entityRefs].some(ref => this.#etags.has(ref)))
        this.#loop.request(POLL_MS.afterClaim);
    });
  }

  /** A subscription is the entity's, so it covers what any caller could see. */
  follow(
    topic: ViewTopic,
    entity: Entity,
    dependencies: ReadonlyMap<string, Entity | undefined>,
  ): void {
    const entityRef = stringifyEntityRef(entity);
    const entities = new Map(dependencies).set(entityRef, entity);
    const keys: string[] = [];
    for (const [ref, it] of entities) {
      this.#noteEtag(ref, it);
      keys.push(ref, ...(it ? this.#keysOf(it) : []));
    }
    this.services.subscriptions.subscribe(topic, { entityRef, keys });
    this.#loop.request(POLL_MS.usual);
  }

  stop(): Promise<void> {
    return this.#loop.stop();
  }

  #keysOf(entity: Entity): string[] {
    const { infrastructure, workloads } = this.services;
    const placements = workloads.placementsOf(entity).map(it => it.object);
    const roots = [
      ...recordedInstances(entity),
      ...placements.flatMap(it => rootAbove(this.services, it) ?? []),
    ];
    // A workload's maker may have yet to be listed, or to confirm it.
    const makers = placements.flatMap(object =>
      (infrastructure.workload(object)?.found.makers ?? []).map(it =>
        uidKey(object.cluster, it.uid),
      ),
    );
    return [
      ...roots.flatMap(({ object }) => [
        objectKey(object),
        namespaceKey(object),
      ]),
      ...makers,
    ];
  }

  #changed(keys?: string[]): void {
    for (const topic of TOPICS)
      this.services.subscriptions.changed(topic, keys && { keys });
  }

  /** Earlier readers must hear of a change that a later one sees first. */
  #noteEtag(ref: string, entity: Entity | undefined): void {
    const etag = entity?.metadata.etag;
    const isChanged = this.#etags.has(ref) && this.#etags.get(ref) !== etag;
    this.#etags.set(ref, etag);
    if (isChanged) this.#changed([ref]);
  }

  async #poll(): Promise<void> {
    const { subscriptions } = this.services;
    for (const ref of this.#etags.keys())
      if (!TOPICS.some(topic => subscriptions.shows(topic, ref)))
        this.#etags.delete(ref);
    const refs = [...this.#etags.keys()];
    const entities = await readEntities(this.services, refs, ['metadata.etag']);
    refs.forEach((ref, at) => this.#noteEtag(ref, entities[at]));
    if (refs.length > 0) this.#loop.request(POLL_MS.usual);
  }
}
