import { type KubeObject, namespaceNamed } from '../kubernetes/objects';
import type { ControlPlane } from '../kubernetes/startControlPlane';
import { standInKind } from '../standIns/crds';
import { keepWatching } from '../standIns/keepWatching';
import { REPORT_KINDS } from '../standIns/policy/kinds';
import { samplePolicies } from '../standIns/policy/samplePolicies';
import { containersOf, WORKLOAD_PATHS } from '../standIns/policy/workloads';
import type { Running } from '../support/lifecycle';
import { workDir } from '../support/paths';
import { installControllerCrds } from './crds';
import { startController } from './startController';

export const KYVERNO_PROGRAMS = ['reports-controller'];

const NAMESPACE = 'kyverno';
const RESCAN_DELAY_MS = 1_000;

const kindOf = (apiVersion: string, kind: string, clusterScoped: boolean) =>
  standInKind(apiVersion, kind, { clusterScoped });

const CEL_API = 'policies.kyverno.io/v1beta1';
const KINDS = [
  ...REPORT_KINDS,
  kindOf('kyverno.io/v1', 'ClusterPolicy', true),
  kindOf('kyverno.io/v1', 'Policy', false),
  kindOf('kyverno.io/v2', 'PolicyException', false),
  kindOf('kyverno.io/v2beta1', 'GlobalContextEntry', true),
  kindOf('reports.kyverno.io/v1', 'ClusterEphemeralReport', true),
  kindOf('reports.kyverno.io/v1', 'EphemeralReport', false),
  kindOf(CEL_API, 'PolicyException', false),
  ...['Validating', 'Mutating', 'Generating', 'ImageValidating'].flatMap(
    type => [
      kindOf(CEL_API, `${type}Policy`, true),
      kindOf(CEL_API, `Namespaced${type}Policy`, false),
    ],
  ),
];

/**
 * Starts Kyverno's real reports controller, which scans in the background and listens
 * on no port. Nothing is admitted or refused. Reports go with their objects only if the
 * control plane has `controllerManager: true`.
 */
export async function startKyverno(
  cluster: ControlPlane,
  options: { dir?: string } = {},
): Promise<Running> {
  const { admin } = cluster;
  await installControllerCrds(cluster, KINDS);
  await admin.apply(namespaceNamed(NAMESPACE));
  return startController(cluster, {
    command: 'reports-controller',
    dir: workDir('kyverno', options.dir),
    isReady: logs => logs.includes('background-scan-controller'),
    args: [
      '--disableMetrics',
      // The default opens a port on every interface, even without metrics.
      '--otelConfig=none',
      '--enablePolicyException',
      '--exceptionNamespace=*',
      '--omitEvents=PolicyViolation,PolicyApplied,PolicyError,PolicySkipped',
      // It exits when it loses its lease, which a busy machine would soon bring about.
      '--leaderElectionRetryPeriod=30s',
    ],
    env: {
      KYVERNO_NAMESPACE: NAMESPACE,
      KYVERNO_SERVICEACCOUNT_NAME: 'reports-controller',
      KYVERNO_DEPLOYMENT: 'reports-controller',
      // The same name takes up its lease again at once.
      KYVERNO_POD_NAME: 'reports-controller',
      INIT_CONFIG: 'kyverno',
      METRICS_CONFIG: 'kyverno-metrics',
    },
  });
}

/**
 * Applies the sample's policies. Kyverno scans a changed object after 30 seconds, but
 * all objects as soon as a policy changes. So until this is stopped, a change of any
 * containers touches a policy, and the report follows in about 10 seconds.
 */
export async function applyKyvernoPolicies({
  admin,
}: ControlPlane): Promise<Running> {
  const [policy] = await admin.apply(samplePolicies('kyverno'));
  const stopping = new AbortController();
  const seen = new Map<string | undefined, string>();
  let timer: NodeJS.Timeout | undefined;

  function rescan() {
    timer = undefined;
    const annotations = { 'capstan/rescan': new Date().toISOString() };
    // If this fails, Kyverno's own scan is only later.
    admin.patch(policy, { metadata: { annotations } }).catch(() => {});
  }

  function note({ metadata, spec }: KubeObject, deleted: boolean) {
    const containers = JSON.stringify(containersOf(spec));
    if (deleted) {
      seen.delete(metadata.uid);
    } else if (seen.get(metadata.uid) !== containers) {
      seen.set(metadata.uid, containers);
      timer ??= setTimeout(rescan, RESCAN_DELAY_MS);
    }
  }

  const watches = WORKLOAD_PATHS.filter(path => !path.endsWith('/pods')).map(
    path => keepWatching(admin, path, stopping.signal, note),
  );
  return {
    async stop() {
      stopping.abort();
      await Promise.all(watches);
      clearTimeout(timer);
    },
  };
}
