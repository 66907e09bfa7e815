import { waitFor } from '@capstan-gitops/devcluster';
import {
  catalogInfo,
  entity,
  workload,
} from '../../catalog/__testUtils__/manifests';
import { canary, create, RUNNING, setStatus, WAITING } from './argo';

const CART = 'production/shop/cart';
const ABORTED = { ...RUNNING, abort: true, abortedAt: '2026-01-01T00:00:00Z' };

export function actingTests(stack) {
  const cart = canary('shop/cart');
  const production = () => stack.clusters.production;
  const stored = () => production().admin.get(cart);
  const statusOf = async (...args) => (await stack.act(...args)).status;

  describe('actions', () => {
    it('promote one step for a double click, and none from a stale page', async () => {
      const { metadata } = await setStatus(production(), cart, WAITING);
      const seen = { resourceVersion: metadata.resourceVersion };
      await stack.placement('retail', 'cart', CART, {
        rollout: {
          ...seen,
          actions: ['promote', 'promote-full', 'abort', 'pause', 'restart'],
        },
      });
      const click = () => statusOf('retail', 'cart', CART, 'promote', seen);
      expect((await Promise.all([click(), click()])).sort()).toEqual([
        200, 409,
      ]);
      expect(await click()).toBe(409);
      // Not even with the new version, while the controller has yet to move on.
      expect(await statusOf('retail', 'cart', CART, 'promote')).toBe(409);
      const { status } = await stored();
      expect([status.currentStepIndex, status.pauseConditions]).toEqual([
        1,
        undefined,
      ]);
    });

    it('lose to a change between the read and the patch', async () => {
      await setStatus(production(), cart, WAITING);
      const next = { ...WAITING, currentStepIndex: 3 };
      stack.proxy().before(() => setStatus(production(), cart, next), {
        when: ({ method }) => method === 'PATCH',
        times: 1,
      });
      expect(await statusOf('retail', 'cart', CART, 'promote')).toBe(409);
      expect((await stored()).status).toEqual(next);
    });

    it('abort the same revision after it was scaled', async () => {
      const { metadata } = await setStatus(production(), cart, WAITING);
      const seen = { resourceVersion: metadata.resourceVersion };
      const scale = replicas =>
        production().admin.patch(cart, { spec: { replicas } });
      await scale(5);
      await stack.placement('retail', 'cart', CART, {
        replicas: { desired: 5 },
      });
      stack.proxy().before(() => scale(4), {
        when: ({ method }) => method === 'PATCH',
        times: 1,
      });
      expect(await statusOf('retail', 'cart', CART, 'abort', seen)).toBe(200);
      expect(await stored()).toMatchObject({
        spec: { replicas: 4 },
        status: { abort: true },
      });
    });

    it.each([
      ['promote', { status: { currentStepIndex: 1 } }],
      ['abort', { status: { abort: true } }],
      ['retry', { status: { abort: false } }],
      ['pause', { spec: { paused: true } }],
      ['resume', { spec: { paused: false } }],
      ['restart', { spec: { restartAt: expect.stringMatching(/:\d\dZ$/) } }],
      ['pause', { spec: { paused: true } }],
      [
        'promote-full',
        { status: { promoteFull: true }, spec: { paused: false } },
      ],
    ])('carry out %s', async (action, expected) => {
      if (action === 'promote') await setStatus(production(), cart, RUNNING);
      if (action === 'retry') await setStatus(production(), cart, ABORTED);
      const { body } = await stack.act('retail', 'cart', CART, action);
      const after = await stored();
      expect(body).toEqual({
        action,
        resourceVersion: after.metadata.resourceVersion,
      });
      expect(after).toMatchObject(expected);
    });

    it('name the fault in a bad request', async () => {
      const faultOf = async (action, body) => {
        const answer = await stack.act('retail', 'cart', CART, action, body);
        return `${answer.status} ${answer.body.error.message}`;
      };
      expect(await faultOf('explode')).toMatch(/^400 action/);
      expect(await faultOf('abort', {})).toMatch(/^400 resourceVersion/);
      expect(await faultOf('abort', { resourceVersion: ' ' })).toMatch(
        /^400 resourceVersion/,
      );
      expect(await faultOf('abort', '{')).toMatch(/^400 The body/);
      expect(await faultOf('retry')).toMatch(/^409 .*does not apply/);
    });

    it('say which role a cluster has not granted', async () => {
      const { status, body } = await stack.act(
        'retail',
        'cart',
        'staging/shop/cart',
        'abort',
      );
      expect([status, body.error.message]).toEqual([
        503,
        expect.stringContaining('rollout-actions.yaml'),
      ]);
    });
  });

  describe('the right to act', () => {
    it("is the owner's, through the rollout's own entity", async () => {
      const before = await setStatus(production(), cart, RUNNING);
      expect(await statusOf('payments', 'cart', CART, 'abort')).toBe(403);
      expect(await statusOf('payments', 'till', CART, 'abort')).toBe(404);
      expect(await statusOf(null, 'cart', CART, 'abort')).toBe(401);
      expect(await stored()).toEqual(before);
    });

    it("is bound by a service token's restrictions", async () => {
      await stack.placement('read-only', 'cart', CART, {
        rollout: {
          actions: [],
          actionsWithheld: expect.stringContaining('capstan.rollout.act'),
        },
      });
      expect(await statusOf('read-only', 'cart', CART, 'restart')).toBe(403);
      expect(await statusOf('other-plugin', 'cart', CART, 'restart')).toBe(403);
      expect(await statusOf('act-only', 'cart', CART, 'restart')).toBe(200);
      expect(
        (
          await stack.ask(
            'act-only',
            '/api/capstan/entities/component/default/cart/deployments',
          )
        ).status,
      ).toBe(403);
    });

    it('does not come with claiming a name or writing a selector', async () => {
      const selecting = name => ({
        'backstage.io/kubernetes-label-selector': `app=${name}`,
      });
      await stack.git.commit({
        'filed.yaml': catalogInfo(entity('Component', 'filed')),
        'defined.yaml': catalogInfo(
          entity(
            'Component',
            'defined',
            {},
            { annotations: selecting('selected') },
          ),
        ),
      });
      const file = {
        component: 'filed',
        'catalog-url': stack.git.fileUrl('filed.yaml'),
      };
      await production().admin.apply([
        workload('till/a-squatter', {
          component: 'squatted',
          'shared-with': 'stores',
        }),
        workload('till/a-filer', file),
        workload('till/a-selector', {
          component: 'selecting',
          ...selecting('selected'),
        }),
      ]);
      await stack.register('defined.yaml');
      await stack.eventually('squatted', {
        spec: { owner: 'group:default/payments' },
      });
      await stack.eventually('filed', { spec: { type: 'website' } });

      const partner = { owner: 'stores', 'shared-with': 'payments' };
      const cases = [
        ['squatted', 'owned', { component: 'squatted', ...partner }, 403],
        ['squatted', 'ownerless', { component: 'squatted' }, 403],
        ['filed', 'unfiled', { component: 'filed' }, 403],
        ['filed', 'filed', file, 200],
        ['selecting', 'selected', {}, 403],
        ['defined', 'selected', {}, 403],
        ['defined', 'named', { component: 'defined' }, 200],
      ];
      // Claims are ranked by whole seconds of age, and then by name.
      const second = Math.floor(Date.now() / 1000);
      await waitFor(() => Date.now() / 1000 >= second + 1);
      const outcomes = [];
      for (const [component, name, keys] of cases) {
        const path = `production/commons/${name}`;
        await create(production(), canary(`commons/${name}`, keys), RUNNING);
        const { rollout } = await stack.placement('payments', component, path, {
          rollout: { stepIndex: 0 },
        });
        outcomes.push([
          component,
          name,
          rollout.actions.length > 0,
          await statusOf('payments', component, path, 'restart'),
        ]);
      }
      expect(outcomes).toEqual(
        cases.map(([component, name, , status]) => [
          component,
          name,
          status === 200,
          status,
        ]),
      );
    });

    it("stays with a rollout's own team when the entity is another's", async () => {
      const restart = name =>
        statusOf('stores', 'squatted', `production/commons/${name}`, 'restart');
      expect(await restart('owned')).toBe(200);
      expect(await restart('ownerless')).toBe(403);
    });

    it('goes with the owner in the file that the rollout names', async () => {
      const path = 'production/shop/handed';
      await stack.git.commit({
        'handed.yaml': catalogInfo(entity('Component', 'handed')),
      });
      const handed = canary('shop/handed', {
        component: 'handed',
        'catalog-url': stack.git.fileUrl('handed.yaml'),
      });
      await production().admin.apply(handed);
      await stack.eventually('handed', { spec: { owner: 'payments' } });
      await waitFor(async () => {
        const { body } = await stack.ask(
          'admin',
          '/api/capstan/environments?search=handed',
        );
        expect(body.items).toMatchObject([{ owner: 'group:default/payments' }]);
      });
      await setStatus(production(), handed, WAITING);
      await waitFor(async () => {
        const { body } = await stack.ask(
          'payments',
          '/api/notifications?search=handed',
        );
        expect(body.notifications).toHaveLength(1);
      });

      expect(await statusOf('payments', 'handed', path, 'abort')).toBe(200);
      const { body } = await stack.ask(
        'payments',
        '/api/capstan/entities/component/default/handed/deployments',
      );
      expect(body.problems).toMatchObject([
        {
          message: expect.stringContaining(
            'its Namespace says group:default/retail',
          ),
          fix: expect.stringContaining(
            'Set farm.io/owner to group:default/payments',
          ),
        },
      ]);
      await production().admin.delete(handed);
    });

    it('leaves every attempt in the audit log', () => {
      const events = stack.backstage
        .logs()
        .split('\n')
        .filter(line => line.includes('capstan.rollout-action'));
      const has = (...words) =>
        events.some(line => words.every(word => line.includes(word)));
      expect(
        has('succeeded', 'user:default/retail-dev', '"promote"', '"cart"'),
      ).toBe(true);
      expect(
        has(
          'failed',
          'user:default/payments-dev',
          '"abort"',
          'lack the permission',
        ),
      ).toBe(true);
      expect(has('failed', 'user:default/retail-dev', 'has changed')).toBe(
        true,
      );
      expect(has('failed', 'read-only', '"restart"')).toBe(true);
    });
  });
}
