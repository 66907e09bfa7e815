import { parseManifests, waitFor } from '@capstan-gitops/devcluster';
import { workload } from '../../catalog/__testUtils__/manifests';

const WORKLOADS =
  'deployments,statefulsets,daemonsets,cronjobs,jobs,rollouts,replicasets,pods';

const rowsOf = ({ items }) =>
  items.map(({ result, engine, policy }) => `${result} ${engine} ${policy}`);
const kindsOf = ({ objects }) => [...new Set(objects.map(it => it.kind))];

const OTHER_POLICIES = parseManifests(`
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: broken}
spec:
  rules:
    - name: reads-nothing
      match: {any: [{resources: {kinds: [StatefulSet]}}]}
      validate:
        deny: {conditions: {all: [{key: '{{ request.object.spec.absent }}', operator: Equals, value: x}]}}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: require-contact}
spec:
  rules:
    - name: contact
      match:
        any:
          - resources: {kinds: [Namespace], names: [checkout]}
          - resources: {kinds: [Service], names: [checkout-preview]}
      validate:
        pattern: {metadata: {labels: {contact: '?*'}}}
---
apiVersion: policies.kyverno.io/v1beta1
kind: ValidatingPolicy
metadata:
  name: three-replicas
  annotations: {policies.kyverno.io/severity: low}
spec:
  validationActions: [Audit]
  matchConstraints:
    resourceRules:
      - {apiGroups: [argoproj.io], apiVersions: [v1alpha1], operations: [CREATE, UPDATE], resources: [rollouts]}
  validations: [{expression: 'object.spec.replicas == 33', message: Run 33 replicas.}]
---
apiVersion: policies.kyverno.io/v1beta1
kind: NamespacedValidatingPolicy
metadata: {name: broken-cel, namespace: checkout}
spec:
  validationActions: [Audit]
  matchConstraints:
    resourceRules:
      - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [statefulsets]}
  validations: [{expression: 'object.spec.absent == 1'}]
---
apiVersion: kyverno.io/v2
kind: PolicyException
metadata: {name: old-cart, namespace: checkout}
spec:
  exceptions:
    - {policyName: disallow-withdrawn-images, ruleNames: [supported-release, autogen-supported-release]}
  match: {any: [{resources: {kinds: [Pod, ReplicaSet, Deployment], names: ['cart*']}}]}
`);

export function realKyvernoTests(stack) {
  const { expectAnswer, expectPolicy } = stack;
  const admin = () => stack.cluster.admin;

  /** Waits until Kyverno has reported on each of the objects, and gives the reports. */
  const reportsOn = (objects, namespace) =>
    waitFor(
      async () => {
        const reports = await stack.list('policyreports', namespace);
        const own = reports.filter(({ scope }) =>
          objects.some(({ metadata }) => metadata.uid === scope.uid),
        );
        expect(own).toHaveLength(objects.length);
        return own;
      },
      { timeoutMs: 120_000, intervalMs: 1_000 },
    );

  describe('Kyverno', () => {
    it.each([
      ['cart', 'failing'],
      ['payments', 'passing'],
      ['orders-db', 'passing'],
      ['search-indexer', 'passing'],
      ['checkout', 'passing'],
      ['log-agent', 'not-evaluated'],
    ])('finds %s %s', (name, status) => expectPolicy(name, { status }));

    it('gives one row for a Deployment, its ReplicaSet and its Pods', async () => {
      await expectPolicy('cart', body => {
        expect(rowsOf(body)).toEqual([
          'fail Kyverno disallow-withdrawn-images',
          'pass Kyverno disallow-latest-tag',
          'pass Kyverno require-memory-limit',
        ]);
        expect(body.items[0]).toMatchObject({
          rule: 'supported-release',
          severity: 'high',
        });
        expect(kindsOf(body.items[0])).toEqual([
          'Deployment',
          'ReplicaSet',
          'Pod',
        ]);
      });
      const objects = await stack.list(WORKLOADS, 'checkout');
      const scanned = objects.filter(({ kind }) => kind !== 'Rollout');
      stack.record('kyverno-sample', [
        ...(await stack.list('namespaces')).filter(
          it => it.metadata.name === 'checkout',
        ),
        ...objects,
        ...(await reportsOn(scanned, 'checkout')),
      ]);
    });

    it('judges every kind of workload, and forgets those that are deleted', async () => {
      const make = (kind, name, containers) => {
        const object = workload(
          `discovery/${name}`,
          { component: 'odd' },
          { kind },
        );
        const { template } = object.spec.jobTemplate?.spec ?? object.spec;
        template.spec.containers = containers;
        return object;
      };
      const resources = { limits: { memory: '1Gi' } };
      const made = await admin().apply([
        make('DaemonSet', 'untagged', [{ name: 'a', image: 'a', resources }]),
        make('CronJob', 'unlimited', [
          { name: 'a', image: 'a:1', resources },
          { name: 'b', image: 'b:latest' },
        ]),
        make('Job', 'cpu-only', [
          { name: 'a', image: 'a:1', resources: { limits: { cpu: '1' } } },
        ]),
      ]);
      await expectPolicy(
        'odd',
        ({ items }) =>
          expect(
            items.map(row =>
              row.objects.filter(it => !it.workload).map(it => it.name),
            ),
          ).toEqual([['unlimited', 'untagged'], ['unlimited']]),
        '?result=fail',
      );
      // A Job is no placement, so it is its team's.
      await expectAnswer('/policy/results?result=fail&search=cpu-only', {
        items: [
          {
            owner: 'group:default/team-discovery',
            policy: 'require-memory-limit',
          },
        ],
      });
      stack.record('kyverno-kinds', [
        ...made,
        ...(await reportsOn(made, 'discovery')),
      ]);
      for (const object of made) await admin().delete(object);
      for (const list of ['results', 'unattached'])
        await expectAnswer(
          `/policy/${list}?policy=require-memory-limit&result=fail`,
          { total: 0 },
        );
    });

    it('fails a latest tag, and passes again when it is gone', async () => {
      const setTag = tag =>
        stack.cluster.kubectl([
          ...['--namespace', 'checkout', 'set', 'image', 'deployment/payments'],
          `payments=registry.example.com/shop/payments:${tag}`,
        ]);
      await setTag('latest');
      await expectPolicy('payments', body => {
        expect(body.worst).toMatchObject([{ policy: 'disallow-latest-tag' }]);
        expect(kindsOf(body.worst[0])).toContain('ReplicaSet');
      });
      await setTag('3.2.1');
      await expectPolicy('payments', { status: 'passing' });
      // The retired ReplicaSet's report still fails.
      const reports = await stack.list('policyreports', 'checkout');
      expect(
        reports.filter(
          it => it.scope.name.startsWith('payments') && it.summary.fail,
        ),
      ).toMatchObject([{ scope: { kind: 'ReplicaSet' } }]);
    });

    it("shows errors, exceptions, CEL policies and a team's other objects, until the policies are deleted", async () => {
      const [{ spec }] = (await stack.list('services', 'checkout')).filter(
        ({ metadata }) => metadata.name === 'checkout',
      );
      expect(spec.selector).toHaveProperty('rollouts-pod-template-hash');
      const service = await admin().apply({
        apiVersion: 'v1',
        kind: 'Service',
        metadata: { namespace: 'checkout', name: 'checkout-preview' },
        spec: { selector: spec.selector, ports: [{ port: 80 }] },
      });
      await admin().apply(OTHER_POLICIES);
      await expectPolicy('orders-db', body => {
        expect(body.status).toBe('warning');
        expect(rowsOf(body).slice(0, 2)).toEqual([
          'error Kyverno broken',
          'error Kyverno checkout/broken-cel',
        ]);
      });
      await expectPolicy('cart', {
        counts: { results: { fail: 0, skip: 1, pass: 2 } },
      });
      await expectPolicy('checkout', {
        worst: [
          { policy: 'three-replicas', objects: [{ kind: 'Rollout' }] },
          { policy: 'require-contact', objects: [{ kind: 'Service' }] },
        ],
      });
      await expectAnswer(
        '/policy/results?search=/checkout&policy=require-contact',
        body =>
          expect(
            body.items.map(it => [it.entityRef, it.owner, kindsOf(it)]),
          ).toEqual([
            [
              'component:default/checkout',
              'group:default/team-checkout',
              ['Service'],
            ],
            [undefined, 'group:default/team-checkout', ['Namespace']],
          ]),
      );
      const objects = await stack.list('namespaces,rollouts,statefulsets');
      const wanted = [...objects, service].filter(({ metadata }) =>
        /^(checkout|orders-db)/.test(metadata.name),
      );
      const reports = await stack.list('policyreports,clusterpolicyreports');
      stack.record('kyverno-others', [
        ...wanted,
        ...reports.filter(({ scope }) =>
          wanted.some(it => it.metadata.uid === scope.uid),
        ),
      ]);

      for (const object of [...OTHER_POLICIES, service])
        await admin().delete(object);
      await expectPolicy('orders-db', { status: 'passing' });
      await expectPolicy('checkout', { status: 'passing' });
      await expectAnswer('/policy/results?policy=require-contact', {
        total: 0,
      });
    }, 300_000);
  });
}
