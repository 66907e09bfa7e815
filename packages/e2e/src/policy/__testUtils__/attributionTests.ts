import {
  catalogInfo,
  entity,
  workload,
} from '../../catalog/__testUtils__/manifests';
import { child, refTo, report, reportOn, result } from './manifests';
import { outline, outlined } from './policyStack';

export function attributionTests(stack) {
  const { expectAnswer, expectPolicy } = stack;
  describe('a result', () => {
    let cart;
    let current;
    const limits = rule => result('limits', 'fail', { rule, message: rule });

    beforeEach(async () => {
      cart = await stack.component('shop/cart');
      current = await stack.apply(child(cart, 'ReplicaSet', 'cart-new'));
      await stack.component('shop/search');
    });

    it('makes one row of a fault on a Deployment, its ReplicaSet and its Pods', async () => {
      await expectPolicy('cart', { status: 'not-evaluated', total: 0 });
      const pods = await stack.apply(
        ['one', 'two'].map(name => child(current, 'Pod', name)),
      );
      await stack.apply([
        reportOn(cart, [limits('autogen-memory'), result('probes', 'pass')]),
        reportOn(current, [limits('autogen-memory')]),
        ...pods.map(pod => reportOn(pod, [limits('memory')])),
      ]);
      const body = await expectPolicy(
        'cart',
        outlined(
          'fail limits: Deployment/cart ReplicaSet/cart-new Pod/one Pod/two',
          'pass probes: Deployment/cart',
        ),
      );
      const counts = { results: { fail: 1, pass: 1 } };
      expect(body).toMatchObject({ status: 'failing', counts, gaps: [] });
      expect(body.items[0]).toMatchObject({
        engine: 'Kyverno',
        rule: 'memory',
        environments: ['production'],
      });
      expect((await stack.deployments('cart')).placements).toMatchObject([
        { name: 'cart', policy: { status: 'failing', counts } },
      ]);
      expect(await stack.json(stack.pathOf('cart', '/summary'))).toMatchObject({
        status: 'failing',
        worst: [{ policy: 'limits' }],
      });
    });

    it('stops counting a ReplicaSet and its Pods when it is retired', async () => {
      const old = await stack.apply(child(cart, 'ReplicaSet', 'cart-old'));
      const pod = await stack.apply(child(old, 'Pod', 'leaving'));
      await stack.apply([old, pod].map(it => reportOn(it, [result('root')])));
      const query = '?policy=root';
      await expectPolicy(
        'cart',
        outlined('fail root: ReplicaSet/cart-old Pod/leaving'),
        query,
      );
      await stack.apply(child(cart, 'ReplicaSet', 'cart-old', 0));
      await expectPolicy('cart', { total: 0 }, query);
      await expectAnswer(`/api/capstan/policy/unattached${query}`, outlined());
    });

    it('finds the owner of a Pod that arrives after its report, through its Job', async () => {
      const cronJob = await stack.component('shop/nightly', {
        kind: 'CronJob',
      });
      const job = await stack.apply(child(cronJob, 'Job', 'by-hand'));
      const pod = child(job, 'Pod', 'late');
      await stack.apply(reportOn(pod, [result('late')]));
      const unattached = '/api/capstan/policy/unattached?policy=late';
      await expectAnswer(unattached, outlined('fail late: Pod/late'));
      await stack.apply(pod);
      await expectPolicy('nightly', outlined('fail late: Pod/late'));
      await expectAnswer(unattached, outlined());
    });

    it('goes by its name for a Pod that is gone', async () => {
      const resources = [{ kind: 'Pod', name: 'cart-new-x7k2p' }];
      const event = seconds =>
        result('syscall', 'fail', {
          source: 'Falco',
          rule: 'Shell',
          message: `Shell at ${seconds}`,
          timestamp: { seconds, nanos: 0 },
          resources,
        });
      await stack.apply(report('shop', 'falco', [event(9), event(3)]));
      await expectPolicy(
        'cart',
        { items: [{ occurrences: 2, message: 'Shell at 3', objectCount: 1 }] },
        '?engine=falco',
      );
    });

    it('counts once what a selector spreads too widely, and shows all of it on a tab', async () => {
      const names = ['a', 'b', 'c', 'd', 'e', 'f'].map(it => `herd-${it}`);
      const herd = await Promise.all(
        names.map(name => stack.component(`till/${name}`, { app: 'herd' })),
      );
      const results = Array.from({ length: 2_000 }, (_, at) =>
        result(`rule-${at}`, 'fail', { source: 'herder' }),
      );
      const scopeSelector = { matchLabels: { app: 'herd' } };
      const wide = report('till', 'herd', results, { scopeSelector });
      await stack.apply(wide);
      await expectPolicy(names[0], { status: 'failing', total: 2_000 });
      const path = '/api/capstan/policy?engine=herder';
      await expectAnswer(path, {
        statuses: { failing: 6 },
        teams: [{ owner: 'group:default/payments', failures: 2_000 + 6 }],
      });
      await stack.apply({ ...wide, results: results.slice(0, 10) });
      await expectAnswer(path, { teams: [{ failures: 10 * 6 }] });

      for (const object of [wide, ...herd]) await stack.delete(object);
      await expectAnswer(path, { teams: [] });
    });

    it('follows selectors, and heeds uids and namespaces', async () => {
      const search = {
        apiVersion: 'apps/v1',
        kind: 'Deployment',
        name: 'search',
      };
      const selector = { matchLabels: { app: 'search' } };
      const foreign = [{ ...search, namespace: 'shop' }];
      await stack.apply([
        report('shop', 'by-scope', [result('a')], { scopeSelector: selector }),
        report('shop', 'by-result', [
          result('b', 'fail', { resourceSelector: selector }),
          result('c', 'fail', { resources: [search, refTo(current)] }),
          result('former', 'fail', { resources: [{ ...search, uid: 'old' }] }),
        ]),
        report(undefined, 'wide', [
          result('d', 'fail', { resources: foreign }),
        ]),
        report('till', 'meddling', [
          result('foreign', 'fail', { resources: foreign }),
          result('foreign', 'warn', { resourceSelector: selector }),
        ]),
      ]);
      await expectAnswer('/api/capstan/policy/unattached', body =>
        expect(outline(body)).toEqual([
          'fail foreign: /',
          'fail former: Deployment/search',
          'warn foreign: /',
        ]),
      );
      await expectPolicy(
        'search',
        outlined(...[...'abcd'].map(it => `fail ${it}: Deployment/search`)),
      );
    });

    it('reaches an entity that is linked only by a label selector', async () => {
      const annotations = {
        'backstage.io/kubernetes-label-selector': 'app=ledger',
      };
      await stack.git.commit({
        'ledger.yaml': catalogInfo(
          entity('Component', 'ledger', {}, { annotations }),
        ),
      });
      await stack.register('ledger.yaml');
      const ledger = await stack.apply(workload('till/ledger'));
      await stack.apply(
        reportOn(ledger, [result('limits', 'fail', { severity: 'high' })]),
      );
      await expectPolicy('ledger', outlined('fail limits: Deployment/ledger'));
    });

    it("shows the Argo CD plugin's warnings, and keeps them out of the catalog", async () => {
      const warn = text =>
        stack.clusters.staging.admin.apply(
          workload('shop/warned', {
            component: 'warned',
            'capstan/policy-warnings': text,
          }),
        );
      await warn('[{"policy":"tags","binding":"all","message":"<b>no</b>"}]');
      await expectPolicy('warned', {
        status: 'warning',
        items: [
          {
            result: 'warn',
            engine: 'Capstan',
            rule: 'all',
            message: '<b>no</b>',
          },
        ],
      });
      expect(JSON.stringify(await stack.get('warned'))).not.toContain('<b>');
      await warn('[{');
      await expectPolicy('warned', { items: [{ result: 'error' }] });
      await warn('[]');
      await expectPolicy('warned', { status: 'no-engine', total: 0 });
    });
  });
}
