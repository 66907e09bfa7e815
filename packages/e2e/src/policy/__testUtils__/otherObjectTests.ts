import { waitFor } from '@capstan-gitops/devcluster';
import {
  farm,
  namespace,
  workload,
} from '../../catalog/__testUtils__/manifests';
import { child, openCrd, refTo, report, reportOn, result } from './manifests';
import { inStaging, outlined } from './policyStack';

const POLICY = '/api/capstan/policy';
const TRIVY = 'aquasecurity.github.io/v1alpha1';

export function otherObjectTests(stack) {
  const { expectAnswer, expectPolicy } = stack;
  const textAs = async (team, path) => {
    const token = await stack.tokenOf(team);
    return (await stack.backstage.fetch(POLICY + path, { token })).text();
  };
  const custom = (apiVersion, kind, name, annotations = {}) => ({
    apiVersion,
    kind,
    metadata: { namespace: 'depot', name, annotations: farm(annotations) },
  });

  it('says how many components the caller may read', async () => {
    expect(JSON.parse(await textAs('stores', ''))).toMatchObject({
      readable: { entities: 0, isAll: false },
    });
    await stack.apply(namespace('depot', { owner: 'stores' }));
    await stack.component('depot/stock');
    await waitFor(async () =>
      expect(JSON.parse(await textAs('stores', '')).readable.entities).toBe(1),
    );
  });

  describe("a team's other objects", () => {
    let depot;

    beforeEach(async () => {
      depot = await stack.apply(namespace('depot', { owner: 'stores' }));
      await stack.component('depot/stock');
      await stack.eventually('stock');
    });

    it("counts a Namespace's failure for its team, and shows it to no other", async () => {
      await stack.apply(
        report(undefined, 'depot', [result('quota')], { scope: refTo(depot) }),
      );
      const teams = [
        { owner: 'group:default/stores', failures: 1, entities: 0 },
      ];
      await expectAnswer(`${POLICY}?policy=quota`, { teams });
      expect(JSON.parse(await textAs('stores', '?mine=true'))).toMatchObject({
        teams,
      });
      for (const route of ['/results', '/export.csv']) {
        expect(await textAs('stores', route)).toContain('quota');
        expect(await textAs('retail', route)).not.toContain('quota');
      }
      const csv = await stack.backstage.fetch(
        `${POLICY}/export.csv?policy=quota`,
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
      await expectAnswer(`${POLICY}/unattached?policy=ports`, { total: 0 });
      await expectAnswer(`${POLICY}?policy=ports`, {
        teams: [{ failures: 1, entities: 1 }],
      });

      await stack.apply(service('nothing'));
      await expectPolicy('stock', { total: 0 });
      await expectAnswer(`${POLICY}?policy=ports`, {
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
      await expectAnswer(`${POLICY}/results?policy=custom`, {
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
      await expectAnswer(`${POLICY}/results?policy=foreign`, {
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

  it('tells a cluster without an engine from one that passes', async () => {
    const pay = await stack.component('till/pay');
    await stack.apply(reportOn(pay, [result('limits', 'pass')]));
    await expectPolicy('pay', { status: 'passing' });
    await stack.component('till/pay', {}, 'staging');
    const body = await expectPolicy('pay', inStaging('no-engine'));
    expect(body.status).toBe('not-evaluated');
    expect(await stack.kindsIn('staging')).not.toContain('Pod');
  });

  it("reads a CRD that serves only v1alpha1, by that version's names", async () => {
    const staging = stack.clusters.staging.admin;
    await stack.component('till/pay', {}, 'staging');
    const apiVersion = 'wgpolicyk8s.io/v1alpha1';
    await staging.apply(
      openCrd(apiVersion, 'PolicyReport', 'policyreports', 'Namespaced'),
    );
    const results = [{ policy: 'old', status: 'Warn', data: { a: 'b' } }];
    const scope = { kind: 'Deployment', name: 'pay' };
    await staging.apply(report('till', 'a', results, { apiVersion, scope }));
    await expectPolicy(
      'pay',
      { items: [{ result: 'warn', properties: { a: 'b' } }] },
      '?environment=staging',
    );
  });
}
