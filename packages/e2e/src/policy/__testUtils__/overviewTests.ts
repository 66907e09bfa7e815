import { waitFor } from '@capstan-gitops/devcluster';
import { refTo, report, reportOn, result } from './manifests';

const POLICY = '/api/capstan/policy';

export function overviewTests(stack) {
  const { expectAnswer } = stack;
  const as = async (team, path, init = {}) =>
    stack.backstage.fetch(path, { token: await stack.tokenOf(team), ...init });

  describe('the overview', () => {
    beforeAll(async () => {
      const failures = {
        'shop/cart': [
          result('limits'),
          result('shell', 'fail', { source: 'Falco' }),
        ],
        'shop/search': [result('probes')],
        'till/ledger': [result('limits', 'fail', { severity: 'high' })],
        'till/pay': [result('limits', 'pass'), result('pods')],
      };
      for (const [path, results] of Object.entries(failures))
        await stack.apply(reportOn(await stack.component(path), results));
      const message = '=HYPERLINK("http://a.example")\r\n\t@x';
      await stack.apply([
        report(undefined, 'csv', [result('+sum', 'fail', { message })]),
        report(undefined, 'loose', [
          result('foreign'),
          result('foreign', 'warn'),
        ]),
      ]);
      await expectAnswer(POLICY, {
        statuses: { failing: 4 },
        unattached: { results: { fail: 2 } },
      });
    });

    it('ranks policies and teams by failures', async () => {
      await expectAnswer(`${POLICY}?policy=limits`, {
        counts: { results: { fail: 2, pass: 1 } },
        policies: [
          {
            policy: 'limits',
            failures: 2,
            entities: 2,
            severities: { high: 1 },
          },
        ],
        teams: [
          { owner: 'group:default/payments', failures: 1 },
          { owner: 'group:default/retail', failures: 1 },
        ],
      });
      const { teams, unattached } = await stack.json(POLICY);
      expect(teams.map(it => [it.owner, it.failures, it.entities])).toEqual([
        ['group:default/retail', 3, 2],
        ['group:default/payments', 2, 2],
      ]);
      expect(unattached.results).toMatchObject({ fail: 2, warn: 1 });
      const { items } = await stack.json(
        `${POLICY}/results?owner=Payments&result=FAIL`,
      );
      expect(items.map(it => [it.entityRef, it.policy])).toEqual([
        ['component:default/ledger', 'limits'],
        ['component:default/pay', 'pods'],
      ]);
    });

    it('shows a team only its own results, on every route', async () => {
      const status = async path => (await as('payments', path)).status;
      expect(await status(stack.pathOf('pay'))).toBe(200);
      for (const path of [
        stack.pathOf('cart'),
        stack.pathOf('cart', '/summary'),
        `${POLICY}/unattached`,
        `${POLICY}/export.csv?scope=unattached`,
      ])
        expect([path, await status(path)]).toEqual([path, 403]);

      for (const route of ['', '/results', '/export.csv']) {
        const text = await (await as('payments', POLICY + route)).text();
        expect(text).toContain('group:default/payments');
        expect(text).not.toMatch(/retail|cart|Falco|foreign|unattached/);
      }
      const anonymous = await stack.backstage.fetch(POLICY, { token: null });
      expect(anonymous.status).toBe(401);
    });

    it("gives MCP clients an entity's failures", async () => {
      const invoke = entityRef =>
        stack.backstage.fetch(
          '/api/capstan/.backstage/actions/v1/actions/capstan:get-policy-failures/invoke',
          { method: 'POST', body: JSON.stringify({ entityRef }) },
        );
      expect((await (await invoke('ledger')).json()).output).toMatchObject({
        status: 'failing',
        failures: [{ policy: 'limits', severity: 'high' }],
        unread: [],
      });
      expect((await invoke('nothing')).status).toBe(404);
    });

    it('exports CSV in which no cell is a formula', async () => {
      await expectAnswer(`${POLICY}/unattached?search=hyperlink`, { total: 1 });
      const response = await stack.backstage.fetch(
        `${POLICY}/export.csv?search=hyperlink`,
      );
      expect(response.headers.get('content-type')).toContain('text/csv');
      expect(response.headers.get('content-disposition')).toContain('attach');
      const lines = Buffer.from(await response.arrayBuffer())
        .toString()
        .split('\r\n');
      expect(lines).toEqual([
        expect.stringMatching(/^\uFEFFresult,severity,engine,policy,/),
        `"fail","none","Kyverno","'+sum","","","","","","production","production","","","","'=HYPERLINK(""http://a.example"") @x","",""`,
        '',
      ]);
    });

    it.each(['?result=bad', '?limit=201', '/results?owner=a:b:c'])(
      'refuses %s by naming the field',
      async rest => {
        const response = await stack.backstage.fetch(POLICY + rest);
        expect(response.status).toBe(400);
        expect((await response.json()).error.message).toMatch(
          new RegExp(`^${/(\w+)=/.exec(rest)[1]}: `),
        );
      },
    );
  });
}

export function volumeTests(stack) {
  const { expectPolicy } = stack;

  describe('many results', () => {
    it('pages and filters 5,000 vulnerabilities', async () => {
      const scope = refTo(await stack.component('shop/scanned'));
      const severities = ['low', 'medium', 'high', 'critical'];
      const scan = (part, length = 1_000) =>
        Array.from({ length }, (_, at) =>
          result(`CVE-2026-${at}`, 'fail', {
            source: 'Trivy Vulnerability',
            severity: severities[at % 4],
            properties: { resource: `lib${part}` },
          }),
        );
      await stack.apply(
        [...'abcde'].map(it =>
          report('shop', `scan-${it}`, scan(it), { scope }),
        ),
      );
      const { items } = await expectPolicy('scanned', { total: 5_000 });
      expect(items).toHaveLength(50);
      expect(items.every(it => it.severity === 'critical')).toBe(true);
      const page = await expectPolicy(
        'scanned',
        { total: 250, counts: { results: { fail: 5_000 } } },
        '?severity=low&search=LIBC&offset=240',
      );
      expect(page.items).toHaveLength(10);
      expect(page.facets.severities).toEqual(
        severities.toReversed().map(value => ({ value, count: 250 })),
      );
    });

    it('signals a new result but not a new time, and neither lists nor writes', async () => {
      const [quiet, busy] = await Promise.all(
        ['quiet', 'busy'].map(name => stack.component(`shop/${name}`)),
      );
      const scan = (object, outcome, seconds) =>
        stack.apply(
          reportOn(object, [
            result('scan', outcome, { timestamp: { seconds, nanos: 0 } }),
          ]),
        );
      await Promise.all([scan(quiet, 'pass', 1), scan(busy, 'pass', 1)]);
      for (const name of ['quiet', 'busy'])
        await expectPolicy(name, { status: 'passing' });
      await stack.json(POLICY);
      const { etag } = (await stack.get('busy')).metadata;
      const lists = () => stack.clusters.production.countLists();
      const listsBefore = lists();

      const channel = name => `capstan:entity:component:default/${name}`;
      const socket = await stack.listen([
        channel('quiet'),
        channel('busy'),
        'capstan:policy',
      ]);
      const news = name =>
        socket.on(name).filter(({ type }) => type === 'policy.updated');
      try {
        // Signals can be sent before the subscriptions are in place.
        let round = 0;
        await waitFor(async () => {
          await scan(busy, ++round % 2 ? 'fail' : 'warn', round);
          return (
            news('capstan:policy').length * news(channel('busy')).length > 0
          );
        });
        await scan(quiet, 'pass', 86_400);
        await expectPolicy('quiet', {
          items: [{ time: '1970-01-02T00:00:00.000Z' }],
        });
        const seen = news(channel('busy')).length;
        await scan(busy, 'skip', 1);
        await waitFor(() => news(channel('busy')).length > seen);
        expect(news(channel('quiet'))).toEqual([]);
        expect(socket.on('capstan:policy')[0]).toEqual({
          type: 'policy.updated',
        });
      } finally {
        socket.close();
      }
      expect((await stack.get('busy')).metadata.etag).toBe(etag);
      expect(lists()).toBe(listsBefore);
    });
  });
}
