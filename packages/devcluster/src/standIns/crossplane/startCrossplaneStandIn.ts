import type { AdminClient } from '../../kubernetes/AdminClient';
import { KubeError } from '../../kubernetes/KubeError';
import {
  type KubeObject,
  namespaceNamed,
  type ObjectRef,
} from '../../kubernetes/objects';
import type { ControlPlane } from '../../kubernetes/startControlPlane';
import type { Running } from '../../support/lifecycle';
import { installStandInCrds, standInKind } from '../crds';
import { keepReconciling, type Pass, type Reporting } from '../keepReconciling';
import {
  type Composition,
  conditionsOf,
  isPaused,
  NO_COMPOSITION,
  notSynced,
  partsOf,
  PAUSED,
  refsTo,
  ROOT_LABEL,
  rootOf,
  withCondition,
} from './compose';
import { crdsOfXrd, type XrdSpec } from './crdsOfXrd';
import {
  CROSSPLANE_NAMESPACE,
  installPackage,
  viewRole,
} from './installPackage';
import { type CrossplanePackage, PATCH_AND_TRANSFORM } from './packages';

const XRDS =
  '/apis/apiextensions.crossplane.io/v2/compositeresourcedefinitions';
const COMPOSITIONS = '/apis/apiextensions.crossplane.io/v1/compositions';

const kindOf = (apiVersion: string, kind: string) =>
  standInKind(apiVersion, kind, {
    clusterScoped: true,
    statusSubresource: true,
  });

const KINDS = [
  kindOf('apiextensions.crossplane.io/v2', 'CompositeResourceDefinition'),
  kindOf('apiextensions.crossplane.io/v1', 'Composition'),
  ...['Provider', 'Function']
    .flatMap(kind => [kind, `${kind}Revision`])
    .map(kind => kindOf('pkg.crossplane.io/v1', kind)),
];

type Xrd = Reporting<XrdSpec> & { spec: XrdSpec };
type Composite = Reporting<{
  crossplane?: {
    compositionRef?: { name: string };
    resourceRefs?: (Omit<ObjectRef, 'metadata'> & ObjectRef['metadata'])[];
  };
}>;

async function define(admin: AdminClient, pass: Pass, xrd: Xrd) {
  const observedGeneration = xrd.metadata.generation;
  if (xrd.status?.conditions?.[0].observedGeneration === observedGeneration)
    return;
  if (xrd.spec.scope === 'LegacyCluster')
    throw new RangeError('The stand-in does not serve claims');
  const crds = crdsOfXrd(xrd);
  await admin.apply([...crds, viewRole('composite', xrd, crds)]);
  const reason = 'WatchingCompositeResource';
  await pass.report(xrd, {
    conditions: [
      { type: 'Established', status: 'True', reason, observedGeneration },
    ],
  });
}

/** Makes a composite's parts, deletes those that it no longer has, and gives its conditions. */
async function compose(
  admin: AdminClient,
  pass: Pass,
  xrd: Xrd,
  composite: Composite,
) {
  if (isPaused(composite)) return withCondition(composite, PAUSED);
  const { compositionRef = xrd.spec.defaultCompositionRef, resourceRefs = [] } =
    composite.spec?.crossplane ?? {};
  const composition = pass
    .watched<Composition>(COMPOSITIONS)
    .filter(it => it.spec?.compositeTypeRef.kind === composite.kind)
    .find(it => !compositionRef || it.metadata.name === compositionRef.name);
  if (!composition) return withCondition(composite, NO_COMPOSITION);

  const parts = partsOf(composite, composition);
  const refs = refsTo(composite, parts);
  for (const { apiVersion, kind, ...place } of resourceRefs) {
    const metadata = { namespace: composite.metadata.namespace, ...place };
    if (!refs.some(it => it.kind === kind && it.name === place.name))
      await admin.delete({ apiVersion, kind, metadata });
  }
  await admin.patch(composite, {
    metadata: { labels: { [ROOT_LABEL]: rootOf(composite) } },
    spec: {
      crossplane: {
        compositionRef: { name: composition.metadata.name },
        resourceRefs: refs,
      },
    },
  });
  for (const part of parts)
    pass.watched(await admin.collectionOf(part), ROOT_LABEL);
  try {
    const applied: KubeObject[] = await admin.apply(parts);
    return conditionsOf(composition, applied as Reporting[]);
  } catch (error) {
    if (!(error instanceof KubeError) || error.status !== 422) throw error;
    return withCondition(composite, notSynced('ReconcileError', error.message));
  }
}

/**
 * A stand-in for Crossplane 2, with stand-in CRDs. It serves namespaced and cluster-scoped
 * composites, whose Compositions copy fields as function-patch-and-transform does. Parts go
 * with their composite only if the control plane has `controllerManager: true`.
 */
export async function startCrossplaneStandIn(
  cluster: ControlPlane,
): Promise<Running & { install(made: CrossplanePackage): Promise<void> }> {
  const { admin } = cluster;
  await installStandInCrds(cluster, KINDS);
  await admin.apply(namespaceNamed(CROSSPLANE_NAMESPACE));
  const install = (made: CrossplanePackage) => installPackage(admin, made);
  await install(PATCH_AND_TRANSFORM);

  const { stop } = keepReconciling(cluster, 'Crossplane', pass => {
    pass.watched(COMPOSITIONS);
    return pass.each(pass.watched<Xrd>(XRDS), async xrd => {
      await define(admin, pass, xrd);
      const { group, names, versions } = xrd.spec;
      const version = versions.find(it => it.referenceable)?.name;
      const composites = pass
        .watched<Composite>(`/apis/${group}/${version}/${names.plural}`)
        .filter(it => !it.metadata.deletionTimestamp);
      await pass.each(composites, async composite => {
        const conditions = await compose(admin, pass, xrd, composite);
        await pass.report(composite, { conditions });
      });
    });
  });
  return { install, stop };
}
