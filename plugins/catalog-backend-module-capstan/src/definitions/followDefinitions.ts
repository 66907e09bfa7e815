import { isCurrent } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  isSettled,
  knownDefinitionOf,
  type EntitySourceContext,
  type InfrastructureIndexService,
  type MirrorService,
  type StoredMap,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  crdNameOf,
  objectKey,
  qualifiedKind,
  type KnownDefinition,
} from '@capstan-gitops/core';

/** Stands for a CRD's revision where CRDs cannot be listed. Reading it then fails, and says why. */
const UNLISTED = 'unlisted';

export interface FollowDefinitionsOptions {
  context: Pick<EntitySourceContext, 'lastKnown'>;
  infrastructure: InfrastructureIndexService;
  mirror: MirrorService;
  stored: StoredMap<KnownDefinition>;
  apisOf(key: string): string[];
  /** Whether a CRD has gone, and is still stored for its grace. */
  isInGrace(cluster: string, crd: string): boolean;
  onChange(): void;
}

/** Gives the function that brings the stored definitions up to date with a cluster, where that is current. */
export function followDefinitions(
  options: FollowDefinitionsOptions,
): (cluster: string) => void {
  const { infrastructure, mirror, stored } = options;
  const store = options.context.lastKnown(stored, {
    objectOf: it => it.object,
    dependentsOf: (_value, _cluster, key) =>
      options.apisOf(key).map(entityRef => ({ entityRef, role: 'resource' })),
    // Without their definition, its CRDs would be APIs of their own for a moment.
    isNeeded: object =>
      Object.keys(stored.values.get(objectKey(object))?.crds ?? {}).some(crd =>
        options.isInGrace(object.cluster, crd),
      ),
    onChange: options.onChange,
  });

  /** What cannot be seen now, or has gone for a while, is as it was. */
  function completed(found: KnownDefinition): KnownDefinition {
    const { cluster } = found.object;
    const before = store.values.get(objectKey(found.object));
    const kinds = found.kinds.map(it => ({
      ...it,
      plural:
        it.plural ??
        before?.kinds.find(old => qualifiedKind(old) === qualifiedKind(it))
          ?.plural,
    }));
    const names = kinds.filter(it => it.plural).map(crdNameOf);
    const source = mirror.crds().sourceOf(cluster, '');
    const revisionOf = (name: string) => {
      if (source?.state !== 'live') return before?.crds[name] ?? UNLISTED;
      const crd = mirror.crds().get(cluster, '', name);
      return crd && `${crd.uid}/${crd.generation}`;
    };
    const crds = names.flatMap(name => {
      const revision = revisionOf(name);
      return revision ? [[name, revision]] : [];
    });
    return {
      ...found,
      kinds,
      crds: crds.length > 0 ? Object.fromEntries(crds) : (before?.crds ?? {}),
    };
  }

  return cluster => {
    const watched = new Set<string>();
    for (const [provider, kind] of infrastructure.definitions()) {
      const { spec } = kind;
      watched.add(qualifiedKind(spec));
      const source = kind.sourceOf(cluster, '');
      if (!source || !isCurrent(source)) continue;
      const found = new Set<string>();
      for (const { object } of kind.entries(cluster)) {
        const known = completed(
          knownDefinitionOf(infrastructure, provider, cluster, object),
        );
        const key = objectKey(known.object);
        found.add(key);
        const before = store.values.get(key);
        const awaitsCrd =
          object.verdict.health !== 'degraded' &&
          (!before || before.awaitsCrd) &&
          known.kinds.some(it => !it.plural);
        store.set(key, awaitsCrd ? { ...known, awaitsCrd } : known);
      }
      if (!isSettled(source)) continue;
      const isUninstalled = () =>
        kind.sourceOf(cluster, '')?.state === 'not-installed';
      for (const [key, { object }] of store.absentFrom(cluster, found))
        if (qualifiedKind(object) === qualifiedKind(spec))
          store.markMissing(key, { spec, isUninstalled });
    }
    // Its provider has been switched off.
    for (const [key, { object }] of store.values)
      if (!watched.has(qualifiedKind(object))) store.delete(key);
  };
}
