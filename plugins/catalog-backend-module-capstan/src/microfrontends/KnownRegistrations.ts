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
import type { StoredMap } from '../store/StoredMap';
import { Absences } from '../writer/Absences';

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

/** Polyfea's resources: as the mirror shows them where it is current, and else as stored. */
export class KnownRegistrations {
  /** Those that this replica's mirror has held, so that their absence is a deletion. */
  readonly #seen = new Set<string>();
  readonly #absences: Absences<Declared>;

  constructor(
    private readonly stored: StoredMap<KnownRegistration>,
    private readonly config: CapstanConfig,
    mirror: Pick<MirrorService, 'request'>,
    onForgotten: () => void,
  ) {
    const { microfrontends, retiredClusters } = config;
    for (const [key, { object }] of stored.values) {
      if (!microfrontends.enabled || retiredClusters.includes(object.cluster))
        stored.set(key, undefined);
    }
    this.#absences = new Absences({
      mirror,
      counts: found => found?.declaration !== undefined,
      onConfirmed: object => {
        if (stored.set(objectKey(object), undefined)) onForgotten();
      },
    });
  }

  /** Returns whether anything changed. */
  update(cluster: MicrofrontendCluster): boolean {
    const sources = cluster.sources();
    const held = new Set<string>();
    let hasChanged = false;
    for (const fresh of registrationsOf(cluster.name, cluster.registry())) {
      const key = objectKey(fresh.object);
      held.add(key);
      if (!sourcesOf(sources, fresh.object).every(isCurrent)) continue;
      this.#seen.add(key);
      this.#absences.drop(fresh.object);
      if (this.stored.set(key, this.#withLastSelector(fresh, sources)))
        hasChanged = true;
    }
    for (const [key, { object }] of this.stored.values) {
      if (object.cluster !== cluster.name || held.has(key)) continue;
      if (this.#isGone(object, cluster))
        hasChanged = this.stored.set(key, undefined);
    }
    return hasChanged;
  }

  /** Asks again about absences that the cluster has not confirmed. */
  check(): void {
    this.#absences.check();
  }

  stop(): void {
    this.#absences.stop();
  }

  #withLastSelector(
    fresh: KnownRegistration,
    sources: SourceState[],
  ): KnownRegistration {
    const { service } = this.stored.values.get(objectKey(fresh.object)) ?? {};
    if (!service || !fresh.service) return fresh;
    if (polyfeaId(service) !== polyfeaId(fresh.service)) return fresh;
    const own = sourcesOf(sources, { ...service, kind: 'Service' });
    return own.length > 0 && own.every(isSettled)
      ? fresh
      : { ...fresh, service };
  }

  #isGone(object: ObjectRef, cluster: MicrofrontendCluster): boolean {
    const sources = sourcesOf(cluster.sources(), object);
    const { shape } = cluster.registry();
    if (!sources.every(isSettled)) return false;
    const { namespace } = object;
    const isWatched = sources.some(
      it => it.state === 'live' && (it.namespace ?? namespace) === namespace,
    );
    if (this.#seen.delete(objectKey(object)) || !isWatched) return true;
    const { classes, microFrontends, webComponents } = polyfeaKinds(
      this.config.workloads,
    );
    const spec = [classes, microFrontends, webComponents].find(
      ({ kind }) => kind === object.kind,
    )!;
    // A class that was stored under the other scope went with its CRD.
    if (spec === classes && (shape === 'v0.4') !== (namespace !== ''))
      return cluster.isCurrent();
    this.#absences.doubt({ ...spec, namespaced: namespace !== '' }, object);
    return false;
  }
}
