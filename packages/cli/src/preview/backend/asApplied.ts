import type { Config } from '@backstage/config';
import {
  readCapstanConfig,
  type ServedResource,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  annotationAt,
  getOrCreate,
  identityOf,
  listAt,
  stringAt,
  TRACKING_ID,
  withAnnotations,
  withMetadata,
  type Fields,
} from '@capstan-gitops/core';
import { Kinds } from '@capstan-gitops/core/admission';
import { describeManifest, placeOf, type Manifest } from '../../manifests';
import { markedByFlux, reconciledByFlux } from './byFlux';
import { definedKinds } from './definedKinds';
import { fieldsAt, withLabels } from './objects';
import type { PreviewRequest } from './PreviewRequest';
import type { ManifestSet } from './readPaths';

const ARGO_API = 'argoproj.io/v1alpha1';

/** The mirror reads plain JSON, which has no `bigint`. */
const asJson = (object: Fields) =>
  JSON.parse(
    JSON.stringify(object, (_key, value: unknown) =>
      typeof value === 'bigint' ? Number(value) : value,
    ),
  ) as Fields;

const isApplication = (object: Fields) =>
  object.apiVersion === ARGO_API && object.kind === 'Application';

/** The groups that workloads are or were in. No CRD can add a kind to them. */
const WORKLOAD_GROUPS = ['', 'apps', 'batch', 'extensions'];

/** Why no API server would create an object, as far as that would hide a workload. */
function whyRefused(object: Fields, kinds: Kinds): string | undefined {
  const { group, version, kind, servedVersions } = kinds.of(object);
  if (WORKLOAD_GROUPS.includes(group) && !servedVersions?.includes(version))
    return `Kubernetes has no ${kind} in ${stringAt(object, 'apiVersion')}`;
  const isNamed =
    identityOf(object).name || stringAt(object, 'metadata', 'generateName');
  return isNamed ? undefined : `the ${kind} has no metadata.name`;
}

/** An Application as Argo CD would leave it once it has deployed these resources here. */
function synced(application: Fields, resources: Fields[]): Fields {
  const spec = fieldsAt(application, 'spec');
  const namespace = stringAt(spec, 'destination', 'namespace');
  const status = fieldsAt(application, 'status');
  return {
    ...application,
    spec: { ...spec, destination: { name: 'in-cluster', namespace } },
    status: {
      ...status,
      resources: [...listAt(status, 'resources'), ...resources],
    },
  };
}

/** Adds what an API server gives a new object, as far as Capstan reads it. */
function created(object: Fields, uid: string): Fields {
  const stored = withMetadata(object, { uid: identityOf(object).uid || uid });
  if (object.kind === 'CustomResourceDefinition') {
    const conditions = [{ type: 'Established', status: 'True' }];
    return { ...stored, status: { conditions } };
  }
  if (object.kind !== 'Namespace') return stored;
  return withLabels(stored, {
    'kubernetes.io/metadata.name': identityOf(object).name,
  });
}

/** What a cluster would hold once the manifests were applied to it. */
export function asApplied(
  given: ManifestSet[],
  { flags, warn }: PreviewRequest,
  config: Config,
): { cluster: string; resources: ServedResource[] } {
  const settings = readCapstanConfig(config);
  const { rollouts, workloads } = settings;
  const cluster = flags.cluster?.trim() ?? 'in-cluster';
  const homes = rollouts.argocd.instances.filter(it => it.namespace);
  const argoNamespace =
    (homes.find(it => it.cluster === cluster) ?? homes.at(0))?.namespace ??
    'argocd';
  // The configured Argo CD may be in another cluster, but its Applications are served in
  // this one. There they are trusted only if the mark has their namespace too.
  const markOf = (application: Fields) => {
    const { namespace, name } = identityOf(application);
    return homes.length > 0 ? `${namespace}_${name}` : name;
  };
  const sets = markedByFlux(given, flags.namespace ?? 'default', warn);
  const all = sets.flatMap(it => it.manifests.map(({ object }) => object));
  const defined = definedKinds(all, settings);
  const kinds = new Kinds([...all, ...defined]);
  const objects = new Map<string, Manifest>();
  const keyOf = (object: Fields) => {
    const { group, kind } = kinds.of(object);
    const { namespace, name } = identityOf(object);
    return `${group}/${kind}:${namespace}/${name}`;
  };
  const inNamespace = (object: Fields, fallback: string) => {
    const namespace =
      identityOf(object).namespace ||
      (isApplication(object) ? argoNamespace : fallback);
    const isNamespaced = kinds.of(object).namespaced ?? true;
    return withMetadata(object, {
      namespace: isNamespaced ? namespace : undefined,
    });
  };
  const applicationNamed = (name: string) =>
    inNamespace(
      all.find(it => isApplication(it) && identityOf(it).name === name) ?? {
        apiVersion: ARGO_API,
        kind: 'Application',
        metadata: { name },
      },
      argoNamespace,
    );

  function mayBeInstance(object: Fields): boolean {
    const { group, kind, servedVersions, namespaced } = kinds.of(object);
    const keys = ['component', 'owner'];
    return (
      !servedVersions &&
      namespaced === undefined &&
      !/(^|\.)(argoproj|fluxcd)\.io$/.test(group) &&
      !workloads.extraKinds.some(
        it => it.group === group && it.kind === kind,
      ) &&
      keys.some(it =>
        annotationAt(object, `${workloads.annotationPrefix}/${it}`),
      )
    );
  }

  /** The resources of each `--application`. */
  const deployed = new Map<string, Fields[]>();
  for (const { manifests, application } of sets) {
    const owner = application ? applicationNamed(application) : undefined;
    const fallback =
      flags.namespace ??
      stringAt(owner, 'spec', 'destination', 'namespace') ??
      'default';
    for (const manifest of manifests) {
      let object = inNamespace(manifest.object, fallback);
      const { namespace, name } = identityOf(object);
      const fault = whyRefused(object, kinds);
      if (fault) warn(`${placeOf(manifest)}: left out, as ${fault}`);
      // The server would make up a name, as for a hook's Job.
      if (fault || !name) continue;
      const key = keyOf(object);
      if (mayBeInstance(object))
        warn(
          `${describeManifest(manifest)} is annotated, but its kind is unknown. If it is an instance, give its XRD or ResourceGraphDefinition too`,
        );
      if (application && owner) {
        object = withAnnotations(object, {
          [TRACKING_ID]: `${markOf(owner)}:${key}`,
        });
        const { group, kind } = kinds.of(object);
        getOrCreate(deployed, application, () => []).push({
          group,
          kind,
          namespace,
          name,
        });
      }
      const earlier = objects.get(key);
      if (earlier)
        warn(
          `${describeManifest(manifest)} replaces the one at ${placeOf(earlier)}`,
        );
      objects.set(key, { ...manifest, object });
    }
  }

  const held = new Map(Array.from(objects, ([key, it]) => [key, it.object]));
  for (const [name, resources] of deployed) {
    const application = applicationNamed(name);
    held.set(keyOf(application), synced(application, resources));
  }
  for (const owner of reconciledByFlux([...held.values()], kinds))
    held.set(keyOf(owner), owner);
  for (const { namespace: name } of [...held.values()].map(identityOf)) {
    const implied = { apiVersion: 'v1', kind: 'Namespace', metadata: { name } };
    if (name) getOrCreate(held, keyOf(implied), () => implied);
  }

  const resources = new Map<string, ServedResource>();
  function resourceOf(object: Fields): ServedResource {
    const {
      group,
      kind,
      version,
      plurals,
      servedVersions,
      namespaced = true,
    } = kinds.of(object);
    const extra = workloads.extraKinds.find(
      it => it.group === group && it.kind === kind,
    );
    const resource = getOrCreate(resources, `${group}/${kind}`, () => ({
      group,
      kind,
      namespaced,
      versions: [...(servedVersions ?? [])],
      plurals: extra ? [extra.plural] : plurals,
      objects: [],
    }));
    if (!resource.versions.includes(version)) resource.versions.push(version);
    return resource;
  }
  for (const [key, object] of held) {
    resourceOf(object).objects.push(asJson(created(object, key)));
  }
  // A kind is served even if it has no objects.
  for (const { kind, spec } of [...held.values(), ...defined]) {
    if (kind !== 'CustomResourceDefinition') continue;
    const version = stringAt(listAt(spec, 'versions')[0], 'name');
    resourceOf({
      apiVersion: `${stringAt(spec, 'group')}/${version}`,
      kind: stringAt(spec, 'names', 'kind'),
    });
  }
  return { cluster, resources: [...resources.values()] };
}
