import type { KubeObject } from '../../kubernetes/objects';
import { CONSTRAINT_KIND, CONSTRAINTS_API, REPORTS_API } from './kinds';

export interface Container {
  name: string;
  image: string;
  resources?: { limits?: { memory?: string } };
}

const RULES = [
  {
    policy: 'disallow-latest-tag',
    rule: 'pinned-image-tag',
    category: 'Best Practices',
    severity: 'medium',
    fault: 'must name an image tag other than latest',
    isBrokenBy: ({ image }: Container) => /^[^:]*(:latest)?$/.test(image),
  },
  {
    policy: 'require-memory-limit',
    rule: 'memory-limit',
    category: 'Best Practices',
    severity: 'medium',
    fault: 'must have a memory limit',
    isBrokenBy: ({ resources }: Container) => !resources?.limits?.memory,
  },
  {
    policy: 'require-run-as-non-root',
    rule: 'run-as-non-root',
    category: 'Pod Security Standards (Restricted)',
    severity: 'high',
    fault: 'must not run as root',
    isBrokenBy: ({ image }: Container) =>
      /\/(cart:1\.18|image-resizer:1\.4|search:2\.[23])\./.test(image),
  },
];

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

const now = () => ({ seconds: Math.floor(Date.now() / 1000), nanos: 0 });

/** As Kyverno would say it: of a Pod, and under a generated name of whatever makes Pods. */
export function ruleResults(kind: string, containers: Container[]) {
  const prefix = { Pod: '', CronJob: 'autogen-cronjob-' }[kind] ?? 'autogen-';
  return RULES.map(({ isBrokenBy, fault, ...names }) => {
    const rule = prefix + names.rule;
    const culprit = containers.find(isBrokenBy);
    return {
      ...names,
      rule,
      source: 'kyverno',
      result: culprit ? 'fail' : 'pass',
      message: culprit
        ? `The container ${culprit.name} ${fault}.`
        : `The rule ${rule} passed.`,
      timestamp: now(),
    };
  });
}

/** As Trivy's adapter would say it, of a ReplicaSet. */
export function scanResults(containers: Container[]) {
  const found = Object.entries(VULNERABILITIES).flatMap(([start, list]) =>
    containers.some(({ image }) => image.includes(`/${start}.`)) ? list : [],
  );
  return found.map(
    ([severity, resource, installedVersion, fixedVersion, title]) => ({
      source: 'Trivy Vulnerability',
      category: 'Vulnerability Scan',
      policy: `CVE-2099-${1001 + PACKAGES.indexOf(resource)}`,
      message: `${resource}: ${title}`,
      severity,
      result: ['critical', 'high'].includes(severity) ? 'fail' : 'warn',
      properties: { resource, installedVersion, fixedVersion },
      timestamp: now(),
    }),
  );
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

export function auditedConstraint(): KubeObject {
  const namespace = 'fulfilment';
  return {
    apiVersion: CONSTRAINTS_API,
    kind: CONSTRAINT_KIND.kind,
    metadata: { name: 'must-have-cost-centre' },
    spec: {
      match: {
        kinds: [{ apiGroups: ['apps'], kinds: ['Deployment'] }],
        namespaces: [namespace],
      },
    },
    status: {
      auditTimestamp: new Date().toISOString(),
      totalViolations: 1,
      violations: [
        {
          enforcementAction: 'deny',
          group: 'apps',
          version: 'v1',
          kind: 'Deployment',
          namespace,
          name: 'shipping',
          message: 'The label cost-centre is missing.',
        },
      ],
    },
  };
}
