import { ComponentIndex } from '../components/ComponentIndex';
import { withFacts } from '../entities/facts';
import { WantedEntities } from '../entities/WantedEntities';

export function settingsWith({
  adoption = false,
  terasky = undefined,
  ...rest
} = {}) {
  return {
    annotationPrefix: 'farm.io',
    extraKinds: [],
    claims: [],
    environments: [],
    clusterEnvironments: new Map(),
    adoption: { enabled: adoption, excludedNamespaces: ['kube-*'] },
    terasky: {
      enabled: Boolean(terasky),
      annotationPrefix: 'terasky.backstage.io',
      onlyIngestAnnotatedResources: false,
      excludedNamespaces: [],
      inheritOwnerFromNamespace: false,
      defaultOwner: 'group:default/kubernetes-auto-ingested',
      ...terasky,
    },
    ...rest,
  };
}

/** An object at `namespace/name`. Annotation keys without a slash get the usual prefix. */
export function declared(
  path: string,
  keys = {},
  { kind = 'Deployment', cluster = 'prod', born = 0, ...rest } = {},
) {
  const [namespace, name] = kind === 'Namespace' ? ['', path] : path.split('/');
  const annotations = Object.fromEntries(
    Object.entries(keys).map(([key, value]) => [
      key.includes('/') ? key : `farm.io/${key}`,
      value,
    ]),
  );
  const app = { app: name };
  return {
    object: { cluster, namespace, kind, name },
    declaration: {
      createdAt: new Date(born * 1000).toISOString(),
      annotations,
      labels: app,
      podLabels: kind === 'Service' ? {} : app,
      selector: app,
      ...rest,
    },
  };
}

/** A catalog that is kept by changes alone, as the writer keeps the real one. */
export function modelCatalog(options = {}, files = new Map()) {
  const settings = settingsWith(options);
  const index = new ComponentIndex(settings);
  const wanted = new WantedEntities(settings, () => false);
  const entities = {};
  return {
    index,
    sync() {
      const touched = [...index.takeChangedRefs()].flatMap(ref =>
        wanted.update(ref, index.claimsOn(ref), files),
      );
      for (const ref of touched) {
        const { entity, facts } = wanted.get(ref) ?? {};
        if (entity)
          entities[ref] = JSON.parse(
            JSON.stringify(withFacts(entity, facts, settings)),
          );
        else delete entities[ref];
      }
      return entities;
    },
  };
}

export function catalogOf(objects, options = {}, files = undefined) {
  const catalog = modelCatalog(options, files);
  for (const { object, declaration } of objects)
    catalog.index.set(object, declaration);
  return catalog.sync();
}

export const messagesOf = entity =>
  (entity.status?.items ?? []).map(item => item.message);

export const placedNames = entity =>
  JSON.parse(entity.metadata.annotations['capstan/placements'])
    .map(({ kind, namespace, name }) => `${kind} ${namespace}/${name}`)
    .sort();
