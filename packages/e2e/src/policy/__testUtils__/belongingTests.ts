import { waitFor } from '@capstan-gitops/devcluster';
import {
  farm,
  namespace,
  workload,
} from '../../catalog/__testUtils__/manifests';
import {
  child,
  constraint,
  constraintCrd,
  openCrd,
  refTo,
  report,
  reportOn,
  result,
} from './manifests';
import { outlined } from './policyStack';

const FLEET = '/api/capstan/policy';
const TRIVY = 'aquasecurity.github.io/v1alpha1';

/** These use the team `stores`, which the earlier suites leave alone. */
export function belongingTests(stack) {
  const { expectAnswer, expectPolicy } = stack;
  const textAs = async (team, path) => {
    const token = await stack.tokenOf(team);
    return (await stack.backstage.fetch(FLEET + path, { token })).text();
  };
  const custom = (apiVersion, kind, name, annotations = {}) => ({
    apiVersion,
    kind,
    metadata: { namespace: 'depot', name, annotations: farm(annotations) },
  });

  describe("a team's other objects", () => {
    let depot;

    it('says how many components the caller may read', async () => {
      expect(JSON.parse(await textAs('stores', ''))).toMatchObject({
        readable: { entities: 0, isAll: false },
      });
      depot = await stack.apply(namespace('depot', { owner: 'stores' }));
      await stack.component('depot/stock');
      await waitFor(async () =>
        expect(JSON.parse(await textAs('stores', '')).readable.entities).toBe(
          1,
        ),
      );
    });

    it("counts a Namespace's failure for its team, and shows it to no other", async () => {
      await stack.apply(
        report(undefined, 'depot', [result('quota')], { scope: refTo(depot) }),
      );
      const teams = [
        { owner: 'group:default/stores', failures: 1, entities: 0 },
      ];
      await expectAnswer(`${FLEET}?policy=quota`, { teams });
      expect(JSON.parse(await textAs('stores', '?mine=true'))).toMatchObject({
        teams,
      });
      for (const route of ['/results', '/export.csv']) {
        expect(await textAs('stores', route)).toContain('quota');
        expect(await textAs('retail', route)).not.toContain('quota');
      }
      const csv = await stack.backstage.fetch(
        `${FLEET}/export.csv?policy=quota`,
      );
      expect((await csv.text()).match(/"quota"/g)).toHaveLength(1);
    });

    it("gives a component its unannotated Service's results, while that selects its pods", async () => {
      const service = app =>
        workload('depot/front', {}, { kind: 'Service', app });
      const front = await stack.apply(service('stock'));
      await stack.apply(reportOn(front, [result('ports', 'pass')]));
      await expectPolicy('stock', { total: 1, status: 'not-evaluated' });
      await stack.apply(reportOn(front, [result('ports')]));
      await expectPolicy('stock', outlined('fail ports: Service/front'));
      await expectAnswer(`${FLEET}/unattached?policy=ports`, { total: 0 });
      await expectAnswer(`${FLEET}?policy=ports`, {
        teams: [{ failures: 1, entities: 1 }],
      });

      await stack.apply(service('nothing'));
      await expectPolicy('stock', { total: 0 });
      await expectAnswer(`${FLEET}?policy=ports`, {
        teams: [{ failures: 1, entities: 0 }],
      });
    });

    it('gives a component the results of a custom resource that names it, or owns its workload', async () => {
      await stack.apply([
        openCrd(
          'cert-manager.io/v1',
          'Certificate',
          'certificates',
          'Namespaced',
        ),
        openCrd('example.com/v1', 'Shelf', 'shelves', 'Namespaced'),
      ]);
      const certificate = keys =>
        custom('cert-manager.io/v1', 'Certificate', 'tls', keys);
      const objects = await stack.apply([
        certificate({}),
        custom('example.com/v1', 'Shelf', 'top'),
      ]);
      await stack.apply(objects.map(it => reportOn(it, [result('custom')])));
      await expectAnswer(`${FLEET}/results?policy=custom`, {
        items: [{ owner: 'group:default/stores', objectCount: 2 }],
      });
      const stock = workload('depot/stock', { component: 'stock' });
      stock.metadata.ownerReferences = [refTo(objects[1])];
      await stack.apply([stock, certificate({ component: 'stock' })]);
      await expectPolicy(
        'stock',
        outlined('fail custom: Certificate/tls Shelf/top'),
      );

      // Another team's resource keeps its results from the component that it names.
      const foreign = certificate({ component: 'stock' });
      foreign.metadata.namespace = 'till';
      const finding = reportOn(await stack.apply(foreign), [result('foreign')]);
      await stack.apply(finding);
      await expectAnswer(`${FLEET}/results?policy=foreign`, {
        items: [{ owner: 'group:default/payments' }],
      });
      expect(await textAs('stores', '/results')).not.toContain('foreign');
      await stack.clusters.production.admin.delete(finding);
    });
  });

  it("fails a passing component by Trivy Operator's own report", async () => {
    const picker = await stack.component('shop/picker');
    const set = await stack.apply(child(picker, 'ReplicaSet', 'picker-1'));
    await stack.apply(reportOn(picker, [result('limits', 'pass')]));
    await expectPolicy('picker', { status: 'passing' });
    await stack.apply(
      openCrd(
        TRIVY,
        'VulnerabilityReport',
        'vulnerabilityreports',
        'Namespaced',
      ),
    );
    await stack.apply({
      apiVersion: TRIVY,
      kind: 'VulnerabilityReport',
      metadata: { namespace: 'shop', name: 'a', ownerReferences: [refTo(set)] },
      report: {
        vulnerabilities: [
          {
            vulnerabilityID: 'CVE-2099-1',
            resource: 'a',
            severity: 'CRITICAL',
          },
        ],
      },
    });
    await expectPolicy('picker', {
      status: 'failing',
      worst: [{ engine: 'Trivy', policy: 'CVE-2099-1', severity: 'critical' }],
    });
  });

  it('keeps only the violations in its namespaces, where it is limited but may read constraints', async () => {
    const { admin } = stack.clusters.limited;
    const rbac = (kind, more) => ({
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind,
      metadata: { name: 'constraints' },
      ...more,
    });
    const rules = [
      {
        apiGroups: ['constraints.gatekeeper.sh'],
        resources: ['*'],
        verbs: ['list', 'watch'],
      },
    ];
    await admin.apply([
      rbac('ClusterRole', { rules }),
      rbac('ClusterRoleBinding', {
        roleRef: { kind: 'ClusterRole', name: 'constraints' },
        subjects: [
          { kind: 'ServiceAccount', name: 'limited', namespace: 'backstage' },
        ],
      }),
      constraintCrd('K8sScope'),
    ]);
    const violations = ['shop', 'till'].map(name => ({
      kind: 'ConfigMap',
      namespace: name,
      name,
    }));
    await admin.apply(
      constraint('K8sScope', 'scope', { scope: 'Cluster' }, { violations }),
    );
    await expectAnswer(
      `${FLEET}/unattached?policy=scope`,
      outlined('fail scope: ConfigMap/till'),
    );
    await admin.delete(constraintCrd('K8sScope'));
  });

  it('dates an outage from when the cluster last answered, and shows it only where the filter looks', async () => {
    const proxy = stack.proxy();
    const beats = () =>
      proxy.requests.filter(it => it.path === '/version' && it.status === 200);
    await waitFor(() => beats().length >= 2);
    const answeredAt = beats().at(-2).at;
    await proxy.refuse();
    try {
      await stack.sourceState('production', 'Report', 'stale');
      await stack.sourceState('production', 'ConfigAuditReport', 'stale');
      for (const path of [
        `${FLEET}?cluster=production`,
        stack.pathOf('stock'),
      ]) {
        const { gaps } = await stack.json(path);
        expect(gaps).toMatchObject([
          { type: 'unavailable', cluster: 'production' },
        ]);
        // The proxy sees a request a moment after it was sent.
        expect(Date.parse(gaps[0].since)).toBeGreaterThan(answeredAt - 2_000);
      }
      await expectAnswer(`${FLEET}?environment=staging&cluster=staging`, {
        gaps: [],
        statuses: { unavailable: 0 },
      });
    } finally {
      await proxy.restore();
    }
    await expectPolicy('stock', { gaps: [] });
  });
}
