import { describeWithFixtures, fixturesPath } from '@capstan-gitops/devcluster';
import { readdirSync } from 'node:fs';
import { namespace, workload } from '../../catalog/__testUtils__/manifests';
import { child, constraintCrd } from './manifests';
import { fixture } from './policyStack';

const UNATTACHED = '/api/capstan/policy/unattached';

const row = (result, engine, policy, more = {}) => ({
  result,
  engine,
  policy,
  ...more,
});
const on = (kind, ...names) => ({
  objects: names.map(name => ({ kind, name })),
});
const labels = (result, ...names) =>
  row(result, 'Gatekeeper', 'ns-must-have-gk', {
    rule: 'K8sRequiredLabels',
    message: 'you must provide labels: {"gatekeeper"}',
    ...on('Namespace', ...names),
  });

/**
 * `owns` is the chain from a component down to what the file names. Without it,
 * the rows are those that belong to no component.
 */
const CASES = {
  'reports/kyverno-deployment-autogen.yaml': {
    owns: ['default', 'Deployment/test-dpl-1'],
    status: 'failing',
    items: [
      row('fail', 'Kyverno', 'disallow-latest-tag', {
        rule: 'validate-image-tag-pod',
      }),
    ],
  },
  'reports/kyverno-exception-skip.yaml': {
    owns: ['default', 'Deployment/skipped-deployment'],
    status: 'not-evaluated',
    items: [
      row('skip', 'Kyverno', 'vpol-report-background-sample', {
        properties: { exceptions: 'exclude-skipped-deployment' },
      }),
    ],
  },
  'reports/kyverno-validatingpolicy.yaml': {
    owns: ['default', 'Deployment/test-deployment-vpol-background'],
    status: 'failing',
    items: [
      row('fail', 'Kyverno', 'vpol-report-background-sample', {
        severity: 'none',
      }),
    ],
  },
  'reports/kyverno-vap.yaml': {
    owns: ['staging-ns-2', 'Deployment/deployment-3'],
    status: 'failing',
    items: [row('fail', 'Admission policy', 'check-deployment-replicas-04')],
  },
  'reports/kyverno-v1beta1.yaml': {
    owns: [
      'nirmata',
      'Deployment/kyverno',
      'ReplicaSet/kyverno-6d88f6dcdd',
      'Pod/kyverno-6d88f6dcdd-k6bc5',
    ],
    status: 'passing',
    items: [
      row('pass', 'Kyverno', 'disallow-capabilities', {
        time: '2023-03-23T10:04:54.000Z',
      }),
    ],
  },
  'reports/kyverno-pod.yaml': {
    query: '?search=kube-apiserver',
    items: [
      row('fail', 'Kyverno', 'disallow-host-namespaces', {
        severity: 'medium',
        category: 'Pod Security Standards (Baseline)',
        ...on('Pod', 'kube-apiserver-kind-control-plane'),
      }),
      row('pass', 'Kyverno', 'disallow-capabilities'),
    ],
  },
  'reports/trivy-vulnerability.yaml': {
    owns: ['test', 'Deployment/nginx', 'ReplicaSet/nginx-5fbc65fff'],
    status: 'warning',
    items: [
      row('warn', 'Trivy', 'CVE-2020-27350', {
        package: 'apt',
        url: 'https://avd.aquasec.com/nvd/cve-2020-27350',
        properties: { fixedVersion: '1.8.2.2' },
      }),
    ],
  },
  'reports/trivy-configaudit.yaml': {
    owns: ['test', 'Deployment/nginx', 'ReplicaSet/nginx-5fbc65fff'],
    status: 'passing',
    items: [
      row('pass', 'Trivy', 'Unsafe sysctl options set', { rule: 'KSV026' }),
    ],
  },
  'reports/trivy-legacy-adapter.yaml': {
    owns: [
      'default',
      'Deployment/zipkin',
      'ReplicaSet/zipkin-6b59cc5ddb',
      'Pod/zipkin-6b59cc5ddb-bp9h8',
    ],
    query: '?search=CVE-2021-3&severity=high',
    counts: {
      results: { fail: 14 },
      severities: { high: 7, medium: 4, low: 2, none: 1 },
    },
    items: [
      row('fail', 'Trivy', 'CVE-2021-30139', {
        package: 'apk-tools',
        time: '2021-08-09T22:40:14.000Z',
      }),
      row('fail', 'Trivy', 'CVE-2021-3450', { package: 'libcrypto1.1' }),
      row('fail', 'Trivy', 'CVE-2021-3450', { package: 'libssl1.1' }),
    ],
  },
  'reports/falco.yaml': {
    query: '?engine=falco',
    items: [
      row('fail', 'Falco', 'audit', { severity: 'medium', ...on('', '') }),
      row('fail', 'Falco', 'Change thread namespace', {
        severity: 'low',
        occurrences: 1,
        ...on('Pod', 'a-pod'),
      }),
    ],
  },
  'reports/openreports-kube-bench.yaml': {
    query: '?category=API Server',
    items: [
      row('fail', 'kube-bench', 'api-server:basic-auth-file', on('', '')),
      row('warn', 'kube-bench', 'api-server:anonymous-auth'),
      row('warn', 'kube-bench', 'api-server:token-auth-file'),
    ],
  },
  'reports/openreports-kyverno-cli.yaml': {
    owns: ['default', 'Deployment/bad-deployment'],
    status: 'failing',
    items: [
      row(
        'fail',
        'Kyverno',
        'check-deployment-replicas',
        on('Deployment', 'bad-deployment'),
      ),
    ],
  },
  'gatekeeper/required-labels-deny.yaml': {
    query: '?engine=gatekeeper',
    items: [
      labels(
        'fail',
        'default',
        'gatekeeper-system',
        'kube-public',
        'kube-system',
      ),
    ],
  },
  'gatekeeper/required-labels-dryrun.yaml': {
    query: '?engine=gatekeeper',
    items: [labels('warn', 'default', 'gatekeeper-system')],
  },
};

export function fixtureTests(stack) {
  const { expectAnswer } = stack;
  const uids = new Map();

  async function create([space, ...chain]) {
    await stack.apply(namespace(space));
    let owner;
    for (const [kind, name] of chain.map(link => link.split('/'))) {
      owner = await stack.apply(
        owner
          ? child(owner, kind, name)
          : workload(`${space}/${name}`, { component: name }),
      );
      uids.set(name, owner.metadata.uid);
    }
  }

  /** Adds the names that excerpts lack, and this cluster's uids. */
  function complete(object, space = 'default') {
    const { name = 'excerpt', annotations, labels: own } = object.metadata;
    const withUid = ref => ({ ...ref, uid: uids.get(ref.name) ?? 'absent' });
    const isNamespaced = /^(Policy)?Report$/.test(object.kind);
    const metadata = {
      name,
      namespace: isNamespaced
        ? (object.metadata.namespace ?? space)
        : undefined,
      annotations,
      labels: own,
      ownerReferences: object.metadata.ownerReferences?.map(withUid),
    };
    return JSON.parse(JSON.stringify({ ...object, metadata }), (_, value) =>
      value?.uid ? withUid(value) : value,
    );
  }

  describeWithFixtures('real reports', () => {
    beforeAll(async () => {
      await stack.apply([
        constraintCrd('K8sRequiredLabels'),
        namespace('my-namespace'),
      ]);
      for (const { owns } of Object.values(CASES)) if (owns) await create(owns);
    });

    it('are all among the cases', () => {
      const files = ['reports', 'gatekeeper'].flatMap(folder =>
        readdirSync(fixturesPath('policy', folder)).map(
          name => `${folder}/${name}`,
        ),
      );
      expect(Object.keys(CASES).sort()).toEqual(files.sort());
    });

    it.each(Object.keys(CASES))('%s', async file => {
      const { owns, query = '', ...expected } = CASES[file];
      const objects = fixture('policy', file).map(it =>
        complete(it, owns?.[0]),
      );
      await stack.apply(objects);
      try {
        const name = owns?.[1].split('/')[1];
        const path = name ? stack.pathOf(name) : UNATTACHED;
        await expectAnswer(path + query, expected);
      } finally {
        for (const object of objects) await stack.delete(object);
      }
    });
  });
}
