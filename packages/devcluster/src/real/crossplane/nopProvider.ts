import { join } from 'node:path';
import type { ControlPlane } from '../../kubernetes/startControlPlane';
import { CONFINEMENT_PROGRAMS } from '../../network/startConfinedDaemon';
import { type Running, stopAndThrow } from '../../support/lifecycle';
import { workDir } from '../../support/paths';
import { releaseCrds } from '../crds';
import { confine, writeCertificate } from './confine';
import type { Crossplane } from './startCrossplane';

export const NOP_PROVIDER_PROGRAMS = ['provider-nop', ...CONFINEMENT_PROGRAMS];

/** Installs provider-nop's CRD as a package, and runs the real provider, which calls no cloud. */
export async function startNopProvider(
  cluster: ControlPlane,
  crossplane: Crossplane,
): Promise<Running> {
  const [crd] = await releaseCrds(cluster, 'nopresources.nop.crossplane.io');
  await crossplane.install({
    kind: 'Provider',
    name: 'provider-nop',
    version: 'v0.4.0',
    objects: [crd],
  });
  const scratch = workDir('provider-nop');
  await writeCertificate(scratch.path);
  const daemon = await confine(cluster, {
    command: 'provider-nop',
    args: ['--debug', '--poll=2s', '--max-reconcile-rate=10'],
    scratch: scratch.path,
    log: join(scratch.path, 'provider-nop.log'),
  });
  async function stop() {
    await daemon.stop('SIGKILL');
    await scratch.dispose();
  }
  await daemon
    .ready(async () => daemon.logs().includes('Starting workers'))
    .catch(stopAndThrow(stop));
  return { stop };
}
