import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { namespaceNamed } from '../kubernetes/objects';
import type { ControlPlane } from '../kubernetes/startControlPlane';
import { standInKind } from '../standIns/crds';
import { samplePolicies } from '../standIns/policy/samplePolicies';
import type { Running } from '../support/lifecycle';
import { workDir } from '../support/paths';
import { freePort, LOOPBACK, serve } from '../support/ports';
import { waitFor } from '../support/waitFor';
import { installControllerCrds } from './crds';
import { startController } from './startController';

export const GATEKEEPER_PROGRAMS = ['gatekeeper'];

const POD = { namespace: 'gatekeeper-system', name: 'gatekeeper-audit' };

const kindOf = (api: string, kind: string, more = {}) =>
  standInKind(api.replace('/', '.gatekeeper.sh/'), kind, more);

const KINDS = [
  kindOf('templates/v1beta1', 'ConstraintTemplate', {
    clusterScoped: true,
    statusSubresource: true,
  }),
  kindOf('config/v1alpha1', 'Config', { statusSubresource: true }),
  kindOf('syncset/v1alpha1', 'SyncSet', { clusterScoped: true }),
  kindOf('externaldata/v1beta1', 'Provider', { clusterScoped: true }),
  kindOf('connection/v1alpha1', 'Connection'),
  kindOf('status/v1alpha1', 'ConnectionPodStatus'),
  ...['Config', 'Constraint', 'ConstraintTemplate', 'Provider'].map(of =>
    kindOf('status/v1beta1', `${of}PodStatus`),
  ),
];

/** Gatekeeper makes its own Pod the owner of the statuses that it writes. */
async function createPod({ admin }: ControlPlane) {
  const { namespace } = POD;
  await admin.apply([
    namespaceNamed(namespace),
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
): Promise<Running> {
  await installControllerCrds(cluster, KINDS);
  await createPod(cluster);
  const dir = workDir('gatekeeper', options.dir);
  // Each audit empties this folder.
  const cache = join(dir.path, 'audit');
  mkdirSync(cache, { recursive: true });
  // Metrics cannot be switched off, and Prometheus' would listen on every interface.
  const sink = await serve((_, response) => response.end());
  const health = `${LOOPBACK}:${await freePort()}`;
  return startController(cluster, {
    command: 'gatekeeper',
    dir,
    helper: sink,
    isReady: async () => (await fetch(`http://${health}/readyz`)).ok,
    args: [
      ...['audit', 'status', 'generate'].map(it => `--operation=${it}`),
      `--audit-interval=${options.auditSeconds ?? 10}`,
      '--audit-match-kind-only',
      `--api-cache-dir=${cache}`,
      `--health-addr=${health}`,
      '--metrics-backend=opentelemetry',
      `--otlp-endpoint=${LOOPBACK}:${sink.port}`,
      '--otlp-metric-interval=24h',
      '--disable-cert-rotation',
      '--disable-opa-builtin=http.send',
      '--enable-external-data=false',
      '--enable-generator-resource-expansion=false',
      '--log-level=WARNING',
    ],
    env: { POD_NAME: POD.name, POD_NAMESPACE: POD.namespace },
  });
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
