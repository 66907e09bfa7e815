import { waitFor } from '@capstan-gitops/devcluster';
import {
  child,
  constraint,
  constraintCrd,
  openCrd,
  report,
  reportOn,
  result,
} from './manifests';
import { outlined } from './policyStack';

const ROLE = {
  apiVersion: 'rbac.authorization.k8s.io/v1',
  kind: 'ClusterRole',
  metadata: { name: 'capstan-policy' },
};

export function statusTests(stack) {
  const { expectAnswer, expectPolicy } = stack;
  const kindsIn = async cluster => {
    const { clusters } = await stack.json('/api/capstan/clusters');
    const { sources } = clusters.find(({ name }) => name === cluster);
    return sources.map(({ kind }) => kind);
  };

  async function without(resource, action) {
    const { admin } = stack.clusters.production;
    const { rules } = await admin.get(ROLE);
    const rest = rules.filter(rule => !rule.resources.includes(resource));
    await admin.patch(ROLE, { rules: rest });
    try {
      await action();
    } finally {
      await admin.patch(ROLE, { rules });
    }
  }

  describe('what is not a pass', () => {
    const staging = () => stack.clusters.staging.admin;
    const inStaging = status => body =>
      expect(body.placements.map(it => [it.environment, it.status])).toEqual([
        ['staging', status],
        ['production', 'passing'],
      ]);
    let pay;

    it('tells a cluster without an engine from one that passes', async () => {
      pay = await stack.component('till/pay');
      await stack.apply(reportOn(pay, [result('limits', 'pass')]));
      await expectPolicy('pay', { status: 'passing' });
      await stack.component('till/pay', {}, 'staging');
      const body = await expectPolicy('pay', inStaging('no-engine'));
      expect(body.status).toBe('not-evaluated');
      expect(await kindsIn('staging')).not.toContain('Pod');
    });

    it("follows Gatekeeper's kinds as they come and go", async () => {
      const crd = constraintCrd('K8sReplicas');
      const match = { kinds: [{ apiGroups: ['apps'], kinds: ['Deployment'] }] };
      const audit = (names, totalViolations = names.length) =>
        staging().apply(
          constraint('K8sReplicas', 'two', match, {
            // Later than this write, which is also one of the spec.
            auditTimestamp: new Date(Date.now() + 60_000).toISOString(),
            totalViolations,
            violations: names.map(name => ({
              kind: 'Deployment',
              namespace: 'till',
              name,
            })),
          }),
        );
      await staging().apply(crd);
      await staging().apply(constraint('K8sReplicas', 'two', match));
      await expectPolicy('pay', inStaging('not-evaluated'));
      await audit([]);
      await expectPolicy('pay', { status: 'passing' });

      const twenty = Array.from({ length: 20 }, (_, at) => `a-${at}`);
      await audit(twenty, 31);
      expect(await expectPolicy('pay', inStaging('unknown'))).toMatchObject({
        status: 'unknown',
        gaps: [
          {
            type: 'truncated',
            reason:
              'Gatekeeper lists only 20 of the 31 violations of K8sReplicas two.',
          },
        ],
      });
      await audit(['pay'], 31);
      await expectPolicy('pay', { status: 'failing', gaps: [] });
      expect(await kindsIn('staging')).toEqual(
        expect.arrayContaining(['K8sReplicas', 'Pod']),
      );

      await staging().delete(crd);
      await expectPolicy('pay', inStaging('no-engine'));
      await waitFor(async () => {
        const kinds = await kindsIn('staging');
        return !kinds.includes('K8sReplicas') && !kinds.includes('Pod');
      });
    });

    it("reads a CRD that serves only v1alpha1, by that version's names", async () => {
      const apiVersion = 'wgpolicyk8s.io/v1alpha1';
      await staging().apply(
        openCrd(apiVersion, 'PolicyReport', 'policyreports', 'Namespaced'),
      );
      const results = [{ policy: 'old', status: 'Warn', data: { a: 'b' } }];
      const scope = { kind: 'Deployment', name: 'pay' };
      await staging().apply(
        report('till', 'a', results, { apiVersion, scope }),
      );
      await expectPolicy(
        'pay',
        { items: [{ result: 'warn', properties: { a: 'b' } }] },
        '?environment=staging',
      );
    });

    it('is unavailable once the right to reports is withdrawn, and keeps the last failure', async () => {
      await expectPolicy('ledger', { status: 'failing' });
      await without('policyreports', async () => {
        await expectPolicy('ledger', {
          status: 'unavailable',
          counts: { results: { fail: 1 } },
          items: [{ policy: 'limits', stale: true }],
          gaps: [
            {
              cluster: 'production',
              reason: expect.stringMatching(/cannot be read: .*forbidden/),
              since: expect.any(String),
            },
          ],
        });
        const { placements } = await stack.deployments('pay');
        expect(placements.map(it => [it.cluster, it.policy.status])).toEqual([
          ['production', 'unavailable'],
          ['staging', 'warning'],
        ]);
        await expectAnswer('/api/capstan/policy', {
          clusters: [{ state: 'live' }, { state: 'unavailable' }, {}],
          statuses: { passing: 0, failing: 0 },
        });
        const csv = await stack.backstage.fetch(
          '/api/capstan/policy/export.csv',
        );
        expect((await csv.text()).split('\r\n')[1]).toMatch(/^"unavailable"/);
      });
      await expectPolicy('ledger', { status: 'failing', gaps: [] });
    });

    it('says so when results have no owner because Pods are forbidden', async () => {
      const set = await stack.apply(child(pay, 'ReplicaSet', 'pay-5fbc65fff'));
      const [usual, odd] = ['pay-5fbc65fff-x7k2p', 'odd'].map(name =>
        child(set, 'Pod', name),
      );
      const query = '?policy=pods';
      await without('pods', async () => {
        await stack.sourceState('production', 'Pod', 'forbidden');
        await stack.apply([usual, reportOn(usual, [result('pods')])]);
        await expectPolicy('pay', { status: 'failing', total: 1 }, query);
        await stack.apply([odd, reportOn(odd, [result('pods')])]);
        await expectPolicy('pay', {
          status: 'unavailable',
          gaps: [{ reason: expect.stringContaining('no known owner') }],
        });
      });
      const body = await expectPolicy(
        'pay',
        outlined('fail pods: Pod/odd Pod/pay-5fbc65fff-x7k2p'),
        query,
      );
      expect(body.items[0].objects[0].workload.name).toBe('pay');
      await expectPolicy('pay', { status: 'failing' });
    });

    it('works with Roles alone, but does not overlook a Gatekeeper that it may not read', async () => {
      const { admin } = stack.clusters.limited;
      const safe = await stack.component('till/safe', {}, 'limited');
      await admin.apply(reportOn(safe, [result('locks', 'pass')]));
      await expectPolicy('safe', { status: 'passing' });
      expect(await kindsIn('limited')).not.toContain('ClusterPolicyReport');

      await admin.apply(constraintCrd('K8sLocks'));
      await expectPolicy('safe', {
        status: 'unavailable',
        gaps: [{ reason: expect.stringMatching(/^K8sLocks .*forbidden/) }],
      });
      await admin.delete(constraintCrd('K8sLocks'));
      await expectPolicy('safe', { status: 'passing' });
    });
  });
}
