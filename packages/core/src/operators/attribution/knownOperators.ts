import { matchesPattern } from '../../workloads/names';
import { matchesGroup, type KnownOperator } from '../settings';

export interface BuiltInOperator extends KnownOperator {
  /** Text in the names or labels of its workloads. Default: the first word of its id. */
  word?: string;
  /** Its OLM package, where that differs from its id. */
  packageName?: string;
}

const known = (
  id: string,
  title: string,
  groups: string,
  more: Partial<BuiltInOperator> = {},
): BuiltInOperator => ({ id, title, groups: groups.split(' '), ...more });

const argo = (id: string, title: string, kinds: string) =>
  known(id, title, 'argoproj.io', { kinds: kinds.split(' ') });

// Entity names come from these ids, so none may change. The first match wins.
const BUILT_IN: BuiltInOperator[] = [
  argo('argo-cd', 'Argo CD', 'Application ApplicationSet AppProject'),
  argo(
    'argo-rollouts',
    'Argo Rollouts',
    'Rollout Experiment AnalysisRun *AnalysisTemplate',
  ),
  argo('argo-workflows', 'Argo Workflows', '*Workflow*'),
  argo('argo-events', 'Argo Events', 'EventBus EventSource Sensor'),
  argo('argocd-operator', 'Argo CD Operator', 'ArgoCD ArgoCDExport'),
  known('cert-manager', 'Cert-Manager', 'cert-manager.io acme.cert-manager.io'),
  known('trust-manager', 'trust-manager', 'trust.cert-manager.io'),
  known('prometheus-operator', 'Prometheus Operator', 'monitoring.coreos.com', {
    packageName: 'prometheus',
  }),
  known('strimzi', 'Strimzi Kafka', '*.strimzi.io', {
    packageName: 'strimzi-kafka-operator',
  }),
  known('olm', 'OLM', 'operators.coreos.com'),
  known('olm-v1', 'OLM v1', 'olm.operatorframework.io'),
  known('kyverno', 'Kyverno', '*.kyverno.io'),
  known('gatekeeper', 'Gatekeeper', '*.gatekeeper.sh'),
  known('trivy-operator', 'Trivy Operator', 'aquasecurity.github.io'),
  known('external-secrets', 'External Secrets', '*.external-secrets.io', {
    word: 'external-secrets',
  }),
  known('sealed-secrets', 'Sealed Secrets', 'bitnami.com'),
  known(
    'vault-secrets-operator',
    'Vault Secrets Operator',
    'secrets.hashicorp.com',
  ),
  known('flux', 'Flux', '*.toolkit.fluxcd.io'),
  known('flagger', 'Flagger', 'flagger.app'),
  known('keda', 'KEDA', '*.keda.sh'),
  known('karpenter', 'Karpenter', 'karpenter.sh karpenter.k8s.aws'),
  known('vpa', 'Vertical Pod Autoscaler', 'autoscaling.k8s.io'),
  known('istio', 'Istio', '*.istio.io'),
  known('linkerd', 'Linkerd', '*.linkerd.io'),
  known('cilium', 'Cilium', 'cilium.io'),
  known('tigera-operator', 'Tigera (Calico)', 'operator.tigera.io'),
  known('traefik', 'Traefik', 'traefik.io'),
  known('envoy-gateway', 'Envoy Gateway', 'gateway.envoyproxy.io'),
  known('metallb', 'MetalLB', 'metallb.io'),
  known('external-dns', 'ExternalDNS', 'externaldns.k8s.io', { word: 'dns' }),
  known(
    'aws-load-balancer-controller',
    'AWS Load Balancer Controller',
    'elbv2.k8s.aws',
  ),
  known(
    'crossplane',
    'Crossplane',
    ['pkg', 'apiextensions', 'ops', 'protection', 'secrets']
      .map(it => `${it}.crossplane.io`)
      .join(' '),
  ),
  known('cluster-api', 'Cluster API', 'cluster.x-k8s.io', { word: 'capi' }),
  known('knative', 'Knative', '*.knative.dev'),
  known('cloudnative-pg', 'CloudNativePG', 'postgresql.cnpg.io'),
  known('zalando-postgres', 'Zalando Postgres', 'acid.zalan.do', {
    word: 'postgres',
  }),
  known('elastic-eck', 'Elastic ECK', '*.k8s.elastic.co'),
  known('rabbitmq-cluster-operator', 'RabbitMQ Cluster', 'rabbitmq.com', {
    kinds: ['RabbitmqCluster'],
  }),
  known(
    'rabbitmq-messaging-topology-operator',
    'RabbitMQ Messaging Topology',
    'rabbitmq.com',
  ),
  known('keycloak-operator', 'Keycloak', 'k8s.keycloak.org'),
  known('opentelemetry-operator', 'OpenTelemetry', 'opentelemetry.io'),
  known('grafana-operator', 'Grafana Operator', 'grafana.integreatly.org'),
  known('velero', 'Velero', 'velero.io'),
  known('rook', 'Rook', 'ceph.rook.io'),
  known('longhorn', 'Longhorn', 'longhorn.io'),
  known('kubevirt', 'KubeVirt', 'kubevirt.io'),
];

/** Many operators implement these, and none owns them. */
const SHARED_GROUPS = [
  'gateway.networking.k8s.io',
  'gateway.networking.x-k8s.io',
  'wgpolicyk8s.io',
  'openreports.io',
];

const FARM_GROUPS = [
  'monitoring.coreos.com',
  'cert-manager.io',
  'argoproj.io',
  'kafka.strimzi.io',
];

interface Named {
  group: string;
  kind: string;
}

function findIn<T extends KnownOperator>(operators: T[], crd: Named) {
  return operators.find(
    ({ groups, kinds }) =>
      matchesGroup(groups, crd.group) &&
      (!kinds || matchesPattern(kinds, crd.kind)),
  );
}

export function knownOperatorOf(
  crd: Named,
  configured: KnownOperator[],
): BuiltInOperator | undefined {
  // A configured operator applies, whatever its workloads are called.
  const own = findIn(configured, crd);
  return own ? { ...own, word: '' } : findIn(BUILT_IN, crd);
}

/** Gives an OLM install the same identity as a plain install of the same operator. */
export function knownOperatorOfPackage(packageName: string) {
  return BUILT_IN.find(it => (it.packageName ?? it.id) === packageName);
}

export function isSharedGroup(group: string): boolean {
  return SHARED_GROUPS.includes(group);
}

/**
 * Farm's `displayTemplate`: a name for its four groups and for configured ones,
 * and otherwise the group.
 */
export function farmOperatorName(crd: Named, configured: KnownOperator[]) {
  const builtIn = FARM_GROUPS.includes(crd.group) ? BUILT_IN : [];
  return findIn([...configured, ...builtIn], crd)?.title ?? crd.group;
}
