import type { AdminClient } from '../../kubernetes/AdminClient';
import { KubeError } from '../../kubernetes/KubeError';
import type { KubeObject } from '../../kubernetes/objects';
import type { ControlPlane } from '../../kubernetes/startControlPlane';
import type { Running } from '../../support/lifecycle';
import { installStandInCrds, standInKind } from '../crds';
import { keepReconciling, type Pass, type Reporting } from '../keepReconciling';
import { crdOfRgd, kindOfRgd, type RgdSpec } from './crdOfRgd';
import { INSTANCE_ID, marksOf, partsOf, statusOf } from './expand';

const DEFINITION = standInKind('kro.run/v1alpha1', 'ResourceGraphDefinition', {
  clusterScoped: true,
  statusSubresource: true,
});

const FINALIZER = 'kro.run/finalizer';

async function define(admin: AdminClient, pass: Pass, rgd: Reporting) {
  const observedGeneration = rgd.metadata.generation;
  if (rgd.status?.conditions?.[0].observedGeneration === observedGeneration)
    return;
  await admin.apply(crdOfRgd(rgd));
  await pass.report(rgd, {
    state: 'Active',
    conditions: [
      { type: 'Ready', status: 'True', reason: 'Ready', observedGeneration },
    ],
  });
}

/** Parts have no owner references, so they are found by their label. */
async function prune(
  admin: AdminClient,
  rgd: KubeObject,
  instance: KubeObject,
  kept: KubeObject[],
) {
  for (const { template } of (rgd.spec as RgdSpec).resources) {
    const { apiVersion, kind } = template as KubeObject;
    const path = await admin.collectionOf(template as KubeObject);
    for (const { metadata } of await admin.list(
      `${path}?labelSelector=${INSTANCE_ID}=${instance.metadata.uid}`,
    )) {
      const isKept = kept.some(
        it => it.kind === kind && it.metadata.name === metadata.name,
      );
      if (!isKept) await admin.delete({ apiVersion, kind, metadata });
    }
  }
}

async function expand(
  admin: AdminClient,
  pass: Pass,
  rgd: KubeObject,
  instance: Reporting,
) {
  const { deletionTimestamp, annotations, finalizers = [] } = instance.metadata;
  const others = finalizers.filter(it => it !== FINALIZER);
  if (deletionTimestamp) {
    await prune(admin, rgd, instance, []);
    await admin.patch(instance, { metadata: { finalizers: others } });
    return;
  }
  if (annotations?.['kro.run/reconcile'] === 'suspended') return;

  const parts = partsOf(rgd, instance);
  const marks = marksOf(rgd, instance, parts);
  await admin.patch(instance, {
    metadata: { ...marks, finalizers: [...others, FINALIZER] },
  });
  const refusal = await admin.apply(parts).then(
    () => undefined,
    error => {
      if (!(error instanceof KubeError) || error.status !== 422) throw error;
      return error.message;
    },
  );
  await prune(admin, rgd, instance, parts);
  await pass.report(instance, statusOf(instance, refusal));
}

/**
 * A stand-in for kro, with a stand-in CRD. It evaluates no CEL: an expression must be a
 * field of the instance. It does not put back a part that someone has changed.
 */
export async function startKroStandIn(cluster: ControlPlane): Promise<Running> {
  const { admin } = cluster;
  await installStandInCrds(cluster, [DEFINITION]);
  const pathOf = ({ apiVersion, plural }: typeof DEFINITION) =>
    `/apis/${apiVersion}/${plural}`;
  return keepReconciling(cluster, 'kro', pass =>
    pass.each(pass.watched<Reporting>(pathOf(DEFINITION)), async rgd => {
      await define(admin, pass, rgd);
      await pass.each(pass.watched<Reporting>(pathOf(kindOfRgd(rgd))), it =>
        expand(admin, pass, rgd, it),
      );
    }),
  );
}
