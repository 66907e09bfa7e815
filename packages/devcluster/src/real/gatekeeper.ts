import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import type { ControlPlane } from '../kubernetes/startControlPlane';
import type { StandInKind } from '../standIns/crds';
import { samplePolicies } from '../standIns/policy/samplePolicies';
import { workDir } from '../support/paths';
import { freePort, LOOPBACK } from '../support/ports';
import { startDaemon } from '../support/processes';
import { waitFor } from '../support/waitFor';
import { installControllerCrds } from './crds';

export const GATEKEEPER_PROGRAMS = ['gatekeeper'];

const POD = { namespace: 'gatekeeper-system', name: 'gatekeeper-audit' };

const KINDS: StandInKind[] = [
  {
    apiVersion: 'templates.gatekeeper.sh/v1beta1',
    kind: 'ConstraintTemplate',
    plural: 'constrainttemplates',
    clusterScoped: true,
    statusSubresource: true,
  },
  {
    apiVersion: 'config.gatekeeper.sh/v1alpha1',
    kind: 'Config',
    plural: 'configs',
    statusSubresource: true,
  },
  {
    apiVersion: 'syncset.gatekeeper.sh/v1alpha1',
    kind: 'SyncSet',
    plural: 'syncsets',
    clusterScoped: true,
  },
  {
    apiVersion: 'externaldata.gatekeeper.sh/v1beta1',
    kind: 'Provider',
    plural: 'providers',
    clusterScoped: true,
  },
  {
    apiVersion: 'connection.gatekeeper.sh/v1alpha1',
    kind: 'Connection',
    plural: 'connections',
  },
  {
    apiVersion: 'status.gatekeeper.sh/v1alpha1',
    kind: 'ConnectionPodStatus',
    plural: 'connectionpodstatuses',
  },
  ...['Config', 'Constraint', 'ConstraintTemplate', 'Provider'].map(of => ({
    apiVersion: 'status.gatekeeper.sh/v1beta1',
    kind: `${of}PodStatus`,
    plural: `${of.toLowerCase()}podstatuses`,
  })),
];

/** Gatekeeper makes its own Pod the owner of the statuses that it writes. */
async function createPod({ admin }: ControlPlane) {
  const { namespace } = POD;
  await admin.apply([
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } },
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: POD },
  ]);
  await admin.apply({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: POD,
    spec: {
      serviceAccountName: POD.name,
      containers: [{ name: 'audit', image: 'registry.example.com/gatekeeper' }],
    },
  });
}

/** Starts the real Gatekeeper's audit, without its webhooks. */
export async function startGatekeeper(
  cluster: ControlPlane,
  options: { dir?: string; auditSeconds?: number } = {},
): Promise<{ stop(): Promise<void> }> {
  await installControllerCrds(cluster, KINDS);
  await createPod(cluster);
  const dir = workDir('gatekeeper', options.dir);
  // Each audit empties this folder.
  const cache = join(dir.path, 'audit');
  mkdirSync(cache, { recursive: true });
  // Metrics cannot be switched off, and Prometheus' would listen on every interface.
  const sinkPort = await freePort();
  const sink = createServer((_, response) => response.end());
  await once(sink.listen(sinkPort, LOOPBACK), 'listening');
  const health = `${LOOPBACK}:${await freePort()}`;
  const daemon = startDaemon({
    name: `gatekeeper of ${cluster.name}`,
    command: 'gatekeeper',
    logFile: join(dir.path, 'gatekeeper.log'),
    cwd: dir.path,
    args: [
      `--kubeconfig=${cluster.kubeconfig}`,
      ...['audit', 'status', 'generate'].map(it => `--operation=${it}`),
      `--audit-interval=${options.auditSeconds ?? 10}`,
      '--audit-match-kind-only',
      `--api-cache-dir=${cache}`,
      `--health-addr=${health}`,
      '--metrics-backend=opentelemetry',
      `--otlp-endpoint=${LOOPBACK}:${sinkPort}`,
      '--otlp-metric-interval=24h',
      '--disable-cert-rotation',
      '--disable-opa-builtin=http.send',
      '--enable-external-data=false',
      '--enable-generator-resource-expansion=false',
      '--log-level=WARNING',
    ],
    env: { POD_NAME: POD.name, POD_NAMESPACE: POD.namespace },
  });

  async function stop() {
    await daemon.stop('SIGKILL');
    sink.close();
    await dir.dispose();
  }

  await daemon
    .ready(async () => (await fetch(`http://${health}/readyz`)).ok)
    .catch(async error => {
      await stop();
      throw error;
    });
  return { stop };
}

/** Applies the sample's template and, once Gatekeeper has made its CRD, the constraint. */
export async function applyGatekeeperPolicies({
  admin,
}: ControlPlane): Promise<void> {
  for (const object of samplePolicies('gatekeeper')) {
    await waitFor(() => admin.apply(object), {
      timeoutMs: 120_000,
      description: `${object.kind} to be served`,
    });
  }
}
