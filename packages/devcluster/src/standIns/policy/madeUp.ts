import type { KubeObject } from '../../kubernetes/objects';
import { REPORTS_API, VULNERABILITY_KIND } from './kinds';
import { containersOf } from './workloads';

/** `platform` is left out, so that the demo has a component that is not evaluated. */
const SCANNED_NAMESPACES = [
  'checkout',
  'discovery',
  'fulfilment',
  'storefront',
];
const SCANNED_KINDS = ['ReplicaSet', 'StatefulSet', 'CronJob'];

/** Made up, with ids from a year that has none. Keyed by the start of an image's name and tag. */
const VULNERABILITIES: Record<string, string[][]> = {
  'cart:1.18': [
    ['critical', 'libssl3', '3.0.11', '3.0.14', 'overflow in a handshake'],
    ['high', 'golang.org/x/net', '0.17.0', '0.23.0', 'endless HTTP/2 headers'],
    ['medium', 'busybox', '1.36.1', '1.36.2', 'use after free in awk'],
  ],
  'image-resizer:1.4': [
    ['critical', 'libssl3', '3.0.11', '3.0.14', 'overflow in a handshake'],
    ['critical', 'libwebp7', '1.2.4', '1.3.2', 'overflow in a lossless image'],
    ['high', 'libtiff6', '4.5.0', '4.6.0', 'read past the end of a strip'],
    ['low', 'zlib1g', '1.2.13', '1.3.1', 'slow on a crafted archive'],
  ],
  'inventory:1.7': [
    ['medium', 'busybox', '1.36.1', '1.36.2', 'use after free in awk'],
  ],
};
const PACKAGES = [
  ...new Set(
    Object.values(VULNERABILITIES).flatMap(list => list.map(it => it[1])),
  ),
];

export const now = () => ({ seconds: Math.floor(Date.now() / 1000), nanos: 0 });

function vulnerabilitiesOf(image: string) {
  return Object.entries(VULNERABILITIES)
    .flatMap(([start, list]) => (image.includes(`/${start}.`) ? list : []))
    .map(([severity, resource, installedVersion, fixedVersion, title]) => ({
      vulnerabilityID: `CVE-2099-${1001 + PACKAGES.indexOf(resource)}`,
      title: `${resource}: ${title}`,
      severity: severity.toUpperCase(),
      resource,
      installedVersion,
      fixedVersion,
    }));
}

/** A report for each container, in the shape of Trivy Operator's. */
export function scansOf(object: KubeObject): KubeObject[] {
  const { apiVersion, kind, metadata, spec } = object;
  const { namespace = '', name, uid } = metadata;
  if (!SCANNED_KINDS.includes(kind) || !SCANNED_NAMESPACES.includes(namespace))
    return [];
  const owner = { apiVersion, kind, name, uid };
  return containersOf(spec).map(container => {
    const vulnerabilities = vulnerabilitiesOf(container.image);
    const summary = Object.fromEntries(
      ['critical', 'high', 'medium', 'low'].map(level => [
        `${level}Count`,
        vulnerabilities.filter(it => it.severity === level.toUpperCase())
          .length,
      ]),
    );
    const updateTimestamp = new Date().toISOString();
    return {
      apiVersion: VULNERABILITY_KIND.apiVersion,
      kind: VULNERABILITY_KIND.kind,
      metadata: {
        namespace,
        name: `${kind.toLowerCase()}-${name}-${container.name}`,
        labels: { 'trivy-operator.container.name': container.name },
        ownerReferences: [owner],
      },
      report: { updateTimestamp, summary, vulnerabilities },
    };
  });
}

/** Checks of the cluster itself, which belong to no component. */
export function clusterChecks(): KubeObject {
  const checks = [
    ['fail', 'high', 'audit-log', 'The API server keeps no audit log.'],
    ['warn', 'low', 'profiling', 'The API server has profiling on.'],
    ['pass', 'high', 'rbac', 'The API server authorises by RBAC.'],
  ];
  return {
    apiVersion: REPORTS_API,
    kind: 'ClusterPolicyReport',
    metadata: { name: 'control-plane-checks' },
    results: checks.map(([result, severity, rule, message]) => ({
      source: 'kube-bench',
      category: 'CIS Benchmark',
      policy: 'api-server',
      rule,
      result,
      severity,
      message,
      timestamp: now(),
    })),
  };
}
