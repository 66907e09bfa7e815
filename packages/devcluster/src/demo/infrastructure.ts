import type { KubeObject } from '../kubernetes/objects';
import type { ControlPlane } from '../kubernetes/startControlPlane';
import { startCrossplane } from '../real/crossplane/startCrossplane';
import { startKro } from '../real/kro';
import {
  CLOUD_PROVIDER,
  startCloudStandIn,
} from '../standIns/crossplane/startCloudStandIn';
import { startCrossplaneStandIn } from '../standIns/crossplane/startCrossplaneStandIn';
import { crdNameOf } from '../standIns/kro/crdOfRgd';
import { startKroStandIn } from '../standIns/kro/startKroStandIn';
import { FORMS_CLUSTER } from './forms';
import type { OnStop } from './options';
import type { System } from './programs';
import { type Files, objectsIn } from './sample';

/** The sample's database whose bucket has been refused since before the demo began. */
const FAILING_HOURS = { 'invoices-db': 3 };

const CRD_NAMES: Record<string, (definition: KubeObject) => string> = {
  CompositeResourceDefinition: it => it.metadata.name,
  ResourceGraphDefinition: crdNameOf,
};

/** Applies a folder as a platform team would, and waits for the kinds that it defines. */
async function offer({ admin }: ControlPlane, files: Files, folder: string) {
  const objects = objectsIn(files, `infrastructure/${folder}/`);
  await admin.apply(objects);
  for (const definition of objects.filter(it => it.kind in CRD_NAMES))
    await admin.established({
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: CRD_NAMES[definition.kind](definition) },
    });
}

/** Starts Crossplane with a made-up cloud and, in staging, kro. Each is real or a stand-in. */
export async function startInfrastructure(
  cluster: ControlPlane,
  files: Files,
  { real, dir }: { real?: System[]; dir: string },
  onStop: OnStop,
): Promise<void> {
  const crossplane = await (real?.includes('Crossplane')
    ? startCrossplane(cluster, { dir })
    : startCrossplaneStandIn(cluster));
  onStop(crossplane.stop);
  await crossplane.install(CLOUD_PROVIDER);
  onStop(startCloudStandIn(cluster, { failingHours: FAILING_HOURS }).stop);
  await offer(cluster, files, 'crossplane');
  if (cluster.name !== FORMS_CLUSTER) return;

  await crossplane.install({
    kind: 'Provider',
    name: 'provider-dns',
    version: 'v0.3.0',
  });
  const kro = await (real?.includes('kro')
    ? startKro(cluster, { dir })
    : startKroStandIn(cluster));
  onStop(kro.stop);
  await offer(cluster, files, 'kro');
}
