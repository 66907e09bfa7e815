import {
  isCurrent,
  type ObjectRef,
  type SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  isSettled,
  type CapstanConfig,
  type EntitySourceContext,
  type MicrofrontendCluster,
  type ObjectLookup,
  type StoredMap,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { objectKey, pathOf } from '@capstan-gitops/core';
import {
  polyfeaKinds,
  registrationsOf,
  type KnownRegistration,
} from '@capstan-gitops/core/microfrontends';

const covers = (source: SourceState, namespace: string) =>
  (source.namespace ?? namespace) === namespace;

/** The source that covers an object or, if its namespace is no longer watched, all of its kind. */
function sourcesOf(
  sources: SourceState[],
  { kind, namespace }: Pick<ObjectRef, 'kind' | 'namespace'>,
): SourceState[] {
  const ofKind = sources.filter(source => source.kind === kind);
  const own = ofKind.filter(source => covers(source, namespace));
  return own.length > 0 ? own : ofKind;
}

/** A MicroFrontend's Service ties it to a component, and can go and return on its own. */
const serviceKeyOf = (object: ObjectRef) => `service ${objectKey(object)}`;

function lookupOf(
  object: ObjectRef,
  cluster: MicrofrontendCluster,
  config: CapstanConfig,
): ObjectLookup {
  const { classes, microFrontends, webComponents } = polyfeaKinds(
    config.workloads,
  );
  const spec = [classes, microFrontends, webComponents].find(
    ({ kind }) => kind === object.kind,
  )!;
  const namespaced = object.namespace !== '';
  // Polyfea's releases differ in the scope of classes. One of the other scope went with its CRD.
  const hasOtherScope = () =>
    spec === classes &&
    (cluster.registry().shape === 'v0.4') !== namespaced &&
    cluster.isCurrent();
  return {
    spec: { ...spec, namespaced },
    accepts: raw => spec.project(raw) !== undefined,
    isUninstalled: () =>
      sourcesOf(cluster.sources(), object).every(
        it => it.state === 'not-installed',
      ) || hasOtherScope(),
  };
}

export interface FollowRegistrationsOptions {
  config: CapstanConfig;
  context: Pick<EntitySourceContext, 'lastKnown'>;
  stored: StoredMap<KnownRegistration>;
  entityRefOf(object: ObjectRef): string | undefined;
  onChange(): void;
  /** Asks for the cluster to be read again. */
  onDetailDue(cluster: string): void;
}

/** Gives the function that brings the stored registrations up to date with what is current in a cluster. */
export function followRegistrations(
  options: FollowRegistrationsOptions,
): (cluster: MicrofrontendCluster) => void {
  const { config, context } = options;
  const store = context.lastKnown(options.stored, {
    objectOf: ({ object }) => object,
    createdAtOf: ({ createdAt }) => createdAt,
    detailKeyOf: ({ object, service }) =>
      service?.selector && serviceKeyOf(object),
    *dependentsOf({ object }) {
      const entityRef = options.entityRefOf(object);
      if (!entityRef) return;
      yield { entityRef, role: 'resource' };
      yield { entityRef, role: 'detail', key: serviceKeyOf(object) };
    },
    onChange: options.onChange,
    onDetailDue: options.onDetailDue,
  });
  if (!config.microfrontends.enabled)
    for (const key of store.values.keys()) store.delete(key);

  /** The stored Service stays while Services cannot be read, and for a grace after it has gone. */
  function serviceOf(fresh: KnownRegistration, sources: SourceState[]) {
    const { object } = fresh;
    const key = serviceKeyOf(object);
    const { service } = store.values.get(objectKey(object)) ?? {};
    if (service && fresh.service && pathOf(service) === pathOf(fresh.service)) {
      const own = sourcesOf(sources, { ...service, kind: 'Service' });
      if (own.length === 0 || !own.every(isSettled)) return service;
      const isLost = service.selector && !fresh.service.selector;
      if (isLost && store.keepsDetail(object.cluster, key)) return service;
    }
    store.markDetailPresent(object.cluster, key);
    return fresh.service;
  }

  return cluster => {
    const sources = cluster.sources();
    const found = new Set<string>();
    for (const fresh of registrationsOf(cluster.name, cluster.registry())) {
      const key = objectKey(fresh.object);
      found.add(key);
      if (!sourcesOf(sources, fresh.object).every(isCurrent)) continue;
      store.set(key, {
        ...fresh,
        service: serviceOf(fresh, sources),
        createdAt: store.firstCreatedAt(key, fresh.createdAt),
      });
    }
    for (const [key, { object }] of store.absentFrom(cluster.name, found)) {
      const own = sourcesOf(sources, object);
      if (!own.every(isSettled)) continue;
      const isUnwatched =
        own.length > 0 && !own.some(it => covers(it, object.namespace));
      if (isUnwatched) store.delete(key);
      else store.markMissing(key, lookupOf(object, cluster, config));
    }
  };
}
