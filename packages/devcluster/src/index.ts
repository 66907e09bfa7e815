export { buildCli } from './backstage/buildCli';
export { buildFrontend } from './backstage/buildFrontend';
export {
  type Backstage,
  type BackstageOptions,
  startBackstage,
} from './backstage/startBackstage';
export {
  type BackstageClient,
  backstageClient,
} from './backstage/backstageClient';
export { type Replicas, startReplicas } from './backstage/startReplicas';
export { type Relay, startRelay } from './network/startRelay';
export { type Postgres, startPostgres } from './postgres/startPostgres';
export { brokenReleaseFiles, pushBrokenRelease } from './demo/brokenRelease';
export { REAL_PROGRAMS } from './demo/programs';
export { samplePromotions } from './demo/promotions';
export { runDemo } from './demo/runDemo';
export { GIT_ENV } from './git/Repository';
export type { GitHost, PullRequestHost } from './git/GitHost';
export { type GitServer, startGitServer } from './git/startGitServer';
export { GITEA_PROGRAMS, type Gitea, startGitea } from './real/gitea';
export { ARGOCD_PROGRAMS, startArgoCd } from './real/argocd/startArgoCd';
export { FLUX_PROGRAMS, startFlux } from './real/flux/startFlux';
export { FLUX_KINDS } from './standIns/flux/kinds';
export { startFluxStandIn } from './standIns/flux/startFluxStandIn';
export { startChartServerStandIn } from './standIns/startChartServerStandIn';
export {
  REPO_SERVER_PROGRAMS,
  type RepoServer,
  startRepoServer,
} from './real/argocd/startRepoServer';
export type { AdminClient } from './kubernetes/AdminClient';
export { KubeError } from './kubernetes/KubeError';
export { kubeconfigFor, locatorConfig } from './kubernetes/kubeconfig';
export {
  type KubeObject,
  type ObjectRef,
  namespaceNamed,
  parseManifests,
} from './kubernetes/objects';
export {
  type ControlPlane,
  startControlPlane,
} from './kubernetes/startControlPlane';
export { selfSignedCertificate } from './support/certificates';
export { cleanUpAfterEach } from './support/cleanUpAfterEach';
export { describeWithFixtures, fixturesPath } from './support/fixtures';
export { readTree, repoPath, workDir } from './support/paths';
export { describeWithPrograms, missingPrograms } from './support/programs';
export { cleanUp, onInterrupt } from './support/lifecycle';
export { freePort, serve } from './support/ports';
export { isolatedEnv, run, startDaemon } from './support/processes';
export { messageOf, waitFor } from './support/waitFor';
export {
  LOG_ANNOTATION,
  type LogStandIn,
  startLogStandIn,
} from './standIns/logs/startLogStandIn';
export { startRolloutStandIn } from './standIns/rollouts/startRolloutStandIn';
export { Kubelet } from './standIns/kubelet/Kubelet';
export type { Pod } from './standIns/kubelet/Pod';
export { startPodStandIn } from './standIns/startPodStandIn';
export {
  type FaultProxy,
  type ProxiedRequest,
  startFaultProxy,
} from './faultProxy';
export { installReportCrds } from './standIns/policy/kinds';
export { installStandInCrds } from './standIns/crds';
export { startArgoCdStandIn } from './standIns/argocd/startArgoCdStandIn';
export {
  STAND_IN_OPERATOR_GROUPS,
  startOperatorStandIns,
} from './standIns/operators/startOperatorStandIns';
export {
  installPolyfeaCrds,
  startModuleStandIn,
} from './standIns/startModuleStandIn';
export { installSampleCrd, sampleForms } from './demo/forms';
export {
  type CodeHostStandIn,
  startCodeHostStandIn,
} from './standIns/codeHost/startCodeHostStandIn';
export { ARGO_ROLLOUTS_PROGRAMS, startArgoRollouts } from './real/rollouts';
export { giveRolloutsAPast } from './real/rolloutsPast';
export { FLAGGER_PROGRAMS, startFlagger } from './real/flagger';
export { decide as decideAsFlaggerStandIn } from './standIns/flagger/decide';
export { FLAGGER_KINDS } from './standIns/flagger/model';
export * as flaggerObjects from './standIns/flagger/objects';
export { startFlaggerStandIn } from './standIns/flagger/startFlaggerStandIn';
export {
  applyGatekeeperPolicies,
  GATEKEEPER_PROGRAMS,
  startGatekeeper,
} from './real/gatekeeper';
export {
  applyKyvernoPolicies,
  KYVERNO_PROGRAMS,
  startKyverno,
} from './real/kyverno';
export { keepPolicyRecord, policyRecord } from './standIns/policy/records';
export { keepWatching } from './standIns/keepWatching';
export { decide as decideAsRolloutStandIn } from './standIns/rollouts/decide';
export {
  type ApiServerStandIn,
  startApiServerStandIn,
} from './standIns/apiServer/startApiServerStandIn';
export { capstanRoles } from './kubernetes/capstanRoles';
export { KRO_PROGRAMS, startKro } from './real/kro';
export {
  type Crossplane,
  CROSSPLANE_1_PROGRAMS,
  CROSSPLANE_PROGRAMS,
  startCrossplane,
} from './real/crossplane/startCrossplane';
export {
  NOP_PROVIDER_PROGRAMS,
  startNopProvider,
} from './real/crossplane/nopProvider';
export { crdsOfXrd } from './standIns/crossplane/crdsOfXrd';
export * as crossplaneStandIn from './standIns/crossplane/compose';
export { packageRecords } from './standIns/crossplane/packages';
export {
  CLOUD_PROVIDER,
  startCloudStandIn,
} from './standIns/crossplane/startCloudStandIn';
export { startCrossplaneStandIn } from './standIns/crossplane/startCrossplaneStandIn';
export { crdOfRgd } from './standIns/kro/crdOfRgd';
export * as kroStandIn from './standIns/kro/expand';
export { startKroStandIn } from './standIns/kro/startKroStandIn';
