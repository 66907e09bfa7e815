import { join } from 'node:path';
import type { ControlPlane } from '../kubernetes/startControlPlane';
import { startArgoCd } from '../real/argocd/startArgoCd';
import { startFlagger } from '../real/flagger';
import { startFlux } from '../real/flux/startFlux';
import { applyGatekeeperPolicies, startGatekeeper } from '../real/gatekeeper';
import { applyKyvernoPolicies, startKyverno } from '../real/kyverno';
import { startArgoRollouts } from '../real/rollouts';
import { giveRolloutsAPast } from '../real/rolloutsPast';
import { startArgoCdStandIn } from '../standIns/argocd/startArgoCdStandIn';
import { startFlaggerStandIn } from '../standIns/flagger/startFlaggerStandIn';
import { startFluxStandIn } from '../standIns/flux/startFluxStandIn';
import { startOperatorStandIns } from '../standIns/operators/startOperatorStandIns';
import { startPolicyStandIn } from '../standIns/policy/startPolicyStandIn';
import { startRolloutStandIn } from '../standIns/rollouts/startRolloutStandIn';
import { installPolyfeaCrds } from '../standIns/startModuleStandIn';
import { startPodStandIn } from '../standIns/startPodStandIn';
import { repoPath } from '../support/paths';
import { LOOPBACK } from '../support/ports';
import { FORMS_CLUSTER, installSampleCrd } from './forms';
import { startInfrastructure } from './infrastructure';
import type { DemoOptions, OnStop } from './options';
import type { DemoRepository } from './repository';
import { objectsIn } from './sample';

/** Comes before Argo CD, which would read every schema again for each new CRD. */
async function prepareCluster(
  cluster: ControlPlane,
  { git, files }: DemoRepository,
  { real, dataDir }: DemoOptions,
  onStop: OnStop,
) {
  const dir = join(dataDir, cluster.name);
  onStop((await startPodStandIn(cluster)).stop);
  if (real?.includes('Argo Rollouts')) {
    onStop((await startArgoRollouts(cluster, { dir })).stop);
    await giveRolloutsAPast(cluster, objectsIn(files, `apps/${cluster.name}/`));
  } else {
    onStop((await startRolloutStandIn(cluster)).stop);
  }
  const flagger = real?.includes('Flagger')
    ? startFlagger
    : startFlaggerStandIn;
  onStop((await flagger(cluster, { dir })).stop);
  const flux = real?.includes('Flux') ? startFlux : startFluxStandIn;
  const path = `flux/clusters/${cluster.name}`;
  onStop((await flux(cluster, { dir, git, path })).stop);
  if (real?.includes('Kyverno')) {
    onStop((await startKyverno(cluster, { dir })).stop);
    onStop((await applyKyvernoPolicies(cluster)).stop);
  }
  if (real?.includes('Gatekeeper')) {
    onStop((await startGatekeeper(cluster, { dir })).stop);
    await applyGatekeeperPolicies(cluster);
  }
  await startInfrastructure(cluster, files, { real, dir }, onStop);
  await installPolyfeaCrds(cluster);
  if (cluster.name === FORMS_CLUSTER) await installSampleCrd(cluster);
}

/** Starts the sample's controllers, real or stand-ins, and has them deploy it. */
export async function deploySample(
  clusters: ControlPlane[],
  repository: DemoRepository,
  options: DemoOptions,
  onStop: OnStop,
): Promise<void> {
  const { port, real, dataDir } = options;
  await Promise.all(
    clusters.map(it => prepareCluster(it, repository, options, onStop)),
  );

  console.log('Syncing the sample from Git...');
  const argoCd = {
    git: repository.git,
    clusters,
    dir: join(dataDir, 'argocd'),
    settings: {
      CAPSTAN_BACKSTAGE_URL: `http://${LOOPBACK}:${port}`,
      CAPSTAN_POLICY_PATH: repoPath('catalog/policies'),
    },
  };
  const start = real?.includes('Argo CD') ? startArgoCd : startArgoCdStandIn;
  onStop((await start(argoCd)).stop);

  await Promise.all(
    clusters.map(async cluster => {
      const engines = {
        kyverno: !real?.includes('Kyverno'),
        gatekeeper: !real?.includes('Gatekeeper'),
      };
      onStop((await startPolicyStandIn(cluster, engines)).stop);
      const isAhead = cluster.name === 'staging';
      onStop((await startOperatorStandIns(cluster, { isAhead })).stop);
    }),
  );
}
