import {
  isCurrent,
  type ObjectRef,
  type SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  SETTLE_MS,
  type CapstanConfig,
  type MicrofrontendCluster,
  type MirrorService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { objectKey, type Declared } from '@capstan-gitops/core';
import {
  polyfeaId,
  polyfeaKinds,
  registrationsOf,
  type KnownRegistration,
} from '@capstan-gitops/core/microfrontends';
import { PendingDeletions } from '../removal/PendingDeletions';
import type { Bearing } from '../removal/ClusterLosses';
import type { Removal } from '../removal/loadRemoval';
import type { Losses } from '../removal/Losses';
import type { StoredMap } from '../store/StoredMap';

const isSettled = (source: SourceState) =>
  isCurrent(source) && Date.now() - Date.parse(source.since) >= SETTLE_MS;

/** The source that covers an object or, if its namespace is no longer watched, all of its kind. */
function sourcesOf(
  sources: SourceState[],
  { kind, namespace }: Pick<ObjectRef, 'kind' | 'namespace'>,
): SourceState[] {
  const ofKind = sources.filter(source => source.kind === kind);
  const own = ofKind.filter(it => (it.namespace ?? namespace) === namespace);
  return own.length > 0 ? own : ofKind;
}

/** Stands for a MicroFrontend's Service, which ties it to a component. */
const serviceKeyOf = (object: ObjectRef) => `service ${objectKey(object)}`;

export interface KnownRegistrationsOptions {
  config: CapstanConfig;
  mirror: Pick<MirrorService, 'request'>;
  removal: Removal;
  stored: StoredMap<KnownRegistration>;
  entityRefOf(object: ObjectRef): string | undefined;
  /** Asks for an `update` of the cluster. */
  onDue(cluster: string): void;
  onForgotten(): void;
}

/** Polyfea's resources: as the mirror shows them where it is current, and else as stored. */
export class KnownRegistrations {
  readonly #losses: Losses;
  readonly #pendingDeletions: PendingDeletions<Declared>;
  /** The clusters in which a MicroFrontend keeps its Service only for now. */
  readonly #lapsing = new Set<string>();

  constructor(private readonly options: KnownRegistrationsOptions) {
    const { config, mirror, removal, stored } = options;
    const { microfrontends, retiredClusters } = config;
    this.#losses = removal.open('registrations', {
      bearingsIn: cluster => this.#bearingsIn(cluster),
      onDue: cluster => {
        this.#pendingDeletions.check();
        if (this.#lapsing.has(cluster)) options.onDue(cluster);
      },
    });
    this.#pendingDeletions = new PendingDeletions({
      mirror,
      losses: this.#losses,
      counts: found => found?.declaration !== undefined,
      onConfirmed: object => {
        this.#forget(object);
        options.onForgotten();
      },
    });
    for (const { object } of stored.values.values()) {
      if (!microfrontends.enabled || retiredClusters.includes(object.cluster))
        this.#forget(object);
    }
  }

  /** Returns whether anything changed. */
  update(cluster: MicrofrontendCluster): boolean {
    const { removal, stored } = this.options;
    const sources = cluster.sources();
    const held = new Set<string>();
    let hasChanged = false;
    this.#lapsing.delete(cluster.name);
    for (const fresh of registrationsOf(cluster.name, cluster.registry())) {
      const key = objectKey(fresh.object);
      held.add(key);
      if (!sourcesOf(sources, fresh.object).every(isCurrent)) continue;
      const previous = stored.values.get(key);
      this.#pendingDeletions.find(fresh.object, !previous);
      const known = {
        ...this.#withLastSelector(fresh, previous, sources),
        createdAt: removal.seniority.of(
          key,
          fresh.createdAt,
          previous?.createdAt,
        ),
      };
      if (stored.set(key, known)) hasChanged = true;
    }
    for (const [key, known] of stored.values) {
      if (known.object.cluster !== cluster.name || held.has(key)) continue;
      if (this.#miss(known, cluster)) hasChanged = true;
    }
    return hasChanged;
  }

  /** Asks again about absences that the cluster has not confirmed. */
  check(): void {
    this.#pendingDeletions.check();
  }

  stop(): void {
    this.#pendingDeletions.stop();
  }

  #withLastSelector(
    fresh: KnownRegistration,
    previous: KnownRegistration | undefined,
    sources: SourceState[],
  ): KnownRegistration {
    const { cluster } = fresh.object;
    const key = serviceKeyOf(fresh.object);
    const service = previous?.service;
    const isSame =
      service &&
      fresh.service &&
      polyfeaId(service) === polyfeaId(fresh.service);
    if (isSame) {
      const own = sourcesOf(sources, { ...service, kind: 'Service' });
      if (own.length === 0 || !own.every(isSettled))
        return { ...fresh, service };
      const isLost = service.selector && !fresh.service?.selector;
      if (isLost && !this.#losses.miss(cluster, key)) {
        this.#lapsing.add(cluster);
        return { ...fresh, service };
      }
    }
    this.#losses.find(cluster, key);
    return fresh;
  }

  /** Returns whether it was forgotten at once. */
  #miss(
    { object, service }: KnownRegistration,
    cluster: MicrofrontendCluster,
  ): boolean {
    const { namespace } = object;
    const covers = (it: SourceState) =>
      (it.namespace ?? namespace) === namespace;
    const sources = () => sourcesOf(cluster.sources(), object);
    if (!sources().every(isSettled)) return false;
    if (sources().length > 0 && !sources().some(covers)) {
      // The configuration has dropped its namespace.
      this.#forget(object);
      return true;
    }
    const { classes, microFrontends, webComponents } = polyfeaKinds(
      this.options.config.workloads,
    );
    const spec = [classes, microFrontends, webComponents].find(
      ({ kind }) => kind === object.kind,
    )!;
    // A class that was stored under the other scope went with its CRD.
    const hasOtherScope = () =>
      spec === classes &&
      (cluster.registry().shape === 'v0.4') !== (namespace !== '') &&
      cluster.isCurrent();
    this.#pendingDeletions.doubt(
      { ...spec, namespaced: namespace !== '' },
      object,
      () =>
        sources().every(it => it.state === 'not-installed') || hasOtherScope(),
    );
    if (service?.selector)
      this.#losses.miss(cluster.name, serviceKeyOf(object));
    return false;
  }

  #forget(object: ObjectRef): void {
    const { removal, stored } = this.options;
    const key = objectKey(object);
    const known = stored.values.get(key);
    if (known) removal.seniority.bury(key, known.createdAt);
    stored.set(key, undefined);
    this.#pendingDeletions.forget(object);
    this.#losses.forget(object.cluster, serviceKeyOf(object));
  }

  *#bearingsIn(cluster: string): Iterable<Bearing> {
    const { entityRefOf, stored } = this.options;
    for (const [key, { object }] of stored.values) {
      const entityRef = object.cluster === cluster && entityRefOf(object);
      if (!entityRef) continue;
      yield { key, entityRef, role: 'resource' };
      yield { key: serviceKeyOf(object), entityRef, role: 'detail' };
    }
  }
}
